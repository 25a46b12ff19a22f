{% set caps = uplift.caps() %}

-- Each period of a client is a chance of its own to send an offer.
with heldout as (
    select
        row_key as client_id,
        unit_key,
        offer,
        target,
        supported,
        gain,
        cost,
        baseline,
        model_id,
        coalesce(g, 0) as g
    from {{ ref('uplift_dr_scores') }}
    where is_test and decides_audience
),

sizes as (
    select
        (select count(*) / {{ caps.offers }} from heldout) as heldout_rows,
        count(*) / {{ caps.offers }} as eligible_clients
    from {{ ref('uplift_scores') }}
    where eligible
),

-- The audience's rule, with the same budget and head count for each client.
caps as (
    select
        {% for cap in ['budget', 'head_count'] %}
            {{ uplift.number(1e200 if caps[cap] is none else caps[cap] * (1 - 1e-12)) }} * heldout_rows / greatest(eligible_clients, 1) as {{ cap }},
        {% endfor %}
        heldout_rows
    from sizes
),

options as (
    select * from heldout
    where supported and gain > 0
),

hull as (
    select
        *,
        {{ uplift.cell_of('priority') }} as cell,
        {{ uplift.on_step_before('g', caps.offers) }} as g_before
    from ({{ uplift.steps('options', caps) }}) as steps
),

running_total as ({{ uplift.running_total('hull') }}),

cut as (
    select
        running_total.cell,
        least(
            {{ uplift.part_before('caps.budget', 'running_total.spent_before', 'running_total.spent') }},
            {{ uplift.part_before('caps.head_count', 'running_total.taken_before', 'running_total.taken') }}
        ) as part
    from running_total cross join caps
),

by_model as (
    select
        hull.client_id,
        max(cut.part) as chance,
        sum(cut.part * hull.step_cost) as spend,
        sum(cut.part * (hull.g - coalesce(hull.g_before, 0))) as earned
    from hull
    inner join cut on hull.cell = cut.cell
    group by hull.client_id
),

reach as (select coalesce(sum(chance), 0) as sent from by_model),

-- Without a model, a team would send the offer that is best on average.
usual_offer as (
    select offer from heldout
    group by offer
    order by avg(gain) desc, offer
    limit 1
),

-- Random and likely buyers go to as many clients as the model does.
usual as (
    select
        heldout.*,
        reach.sent / caps.heldout_rows as random_chance,
        {{ uplift.part_before(
            'reach.sent',
            '(rank() over (partition by heldout.offer order by heldout.baseline desc) - 1)',
            'count(*) over (partition by heldout.offer order by heldout.baseline desc)',
        ) }} as likely_chance
    from heldout
    inner join usual_offer on heldout.offer = usual_offer.offer
    cross join reach
    cross join caps
),

policies as (
    {{ uplift.inline_rows({'policy': 'string'}, [['nobody'], ['everybody'], ['random'], ['likely buyers'], ['model']]) }}
),

chances as (
    select
        usual.*,
        policies.policy,
        case policies.policy
            when 'nobody' then 0e0
            when 'everybody' then 1e0
            when 'random' then usual.random_chance
            when 'likely buyers' then usual.likely_chance
            else coalesce(by_model.chance, 0)
        end as chance,
        coalesce(by_model.spend, 0) as spend_by_model,
        coalesce(by_model.earned, 0) as earned_by_model
    from usual
    left join by_model on usual.client_id = by_model.client_id
    cross join policies
),

decisions as (
    select
        *,
        if(policy = 'model', spend_by_model, chance * cost) as spend,
        if(policy = 'model', earned_by_model, chance * g) as earned
    from chances
),

units as (
    {{ uplift.per_unit('decisions', 'model_id, target, policy', {
        'row_count': '1',
        'sent': 'chance',
        'spend': 'spend',
        'earned': 'earned',
        'over_everybody': 'earned - g',
        'over_likely_buyers': 'earned - g * likely_chance',
    }) }}
)

select
    units.policy,
    units.target,
    {{ uplift.mean('units.sent', 'units.row_count') }} as share_sent,
    {{ uplift.mean('units.spend', 'units.row_count') }} as spend,
    {% for column, name, prefix in [
        ('earned', 'estimate', ''),
        ('over_everybody', 'over_everybody', 'over_everybody_'),
        ('over_likely_buyers', 'over_likely_buyers', 'over_likely_buyers_'),
    ] %}
        {% set mean = uplift.mean('units.' ~ column, 'units.row_count') %}
        {{ mean }} as {{ name }},
        {{ uplift.interval(mean, uplift.standard_error('units.' ~ column, 'units.row_count'), prefix) }},
    {% endfor %}
    cast(max(sizes.eligible_clients) as bigint) as eligible_clients,
    units.model_id
from units cross join sizes
group by units.model_id, units.target, units.policy
