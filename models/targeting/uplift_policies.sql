{% set recipe = uplift.plan().recipe %}
{% set caps = uplift.caps() %}

with heldout as (select * from {{ ref('uplift_heldout_options') }}),

sizes as (
    select
        (
            select sum(heldout.size) from heldout
            where heldout.is_usual
        ) as heldout_size,
        count(*) / {{ caps.offers }} as eligible_clients
    from {{ ref('uplift_scores') }}
    where eligible
),

-- The audience's rule, with the same budget and head count for each client.
caps as (
    select
        {{ uplift.cap(caps.budget) }} * (1 - 1e-12) * heldout_size / greatest(eligible_clients, 1) as budget,
        {{ uplift.cap(caps.head_count) }} * (1 - 1e-12) * heldout_size / greatest(eligible_clients, 1) as head_count
    from sizes
),

options as (
    select * from heldout
    where gain > 0 and {{ 'false' if caps.is_held_back else 'true' }}
),

hull as (
    select
        *,
        {{ uplift.cell_of('priority') }} as cell,
        {{ uplift.on_step_before('g', caps.offers) }} as g_before
    from ({{ uplift.steps('options', caps) }}) as steps
),

running_total as ({{ uplift.running_total('hull', 'weight') }}),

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
        max(cut.part * hull.weight) as reach,
        max(cut.part * hull.gain) as promised,
        sum(cut.part * hull.step_cost) as spend,
        sum(cut.part * (hull.g - coalesce(hull.g_before, 0))) as earned
    from hull
    inner join cut on hull.cell = cut.cell
    group by hull.client_id
),

reach as (select coalesce(sum(reach), 0) as sent from by_model),

-- Random and likely buyers go to as many clients as the model does.
usual as (
    select
        heldout.*,
        reach.sent / nullif(sum(heldout.weight) over (partition by heldout.is_usual), 0) as random_chance,
        {% set likeliest_first = 'partition by heldout.is_usual order by heldout.baseline desc' %}
        {{ uplift.part_before(
            'reach.sent',
            '(sum(heldout.weight) over (%s) - sum(heldout.weight) over (partition by heldout.baseline))' % likeliest_first,
            'sum(heldout.weight) over (%s)' % likeliest_first,
        ) }} as likely_chance
    from heldout cross join reach
    where heldout.is_usual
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
        coalesce(by_model.promised, 0) as promised_by_model,
        coalesce(by_model.earned, 0) as earned_by_model
    from usual
    left join by_model on usual.client_id = by_model.client_id
    cross join policies
),

decisions as (
    select
        *,
        if(policy = 'model', spend_by_model, chance * cost) as spend,
        if(policy = 'model', promised_by_model, chance * gain) as promised,
        if(policy = 'model', earned_by_model, chance * g) as earned
    from chances
),

units as (
    {{ uplift.per_unit('decisions', 'policy', {
        'size': 'size',
        'sent': 'weight * chance',
        'spend': 'weight * spend',
        'earned': 'weight * earned',
        'promised': 'weight * promised',
        'promised_squared': 'weight * promised * promised',
        'over_everybody': 'weight * (earned - g)',
        'over_likely_buyers': 'weight * (earned - g * likely_chance)',
    }) }}
),

means as (
    select
        policy,
        {% for column in ['earned', 'over_everybody', 'over_likely_buyers'] %}
            {{ uplift.mean(column, 'size') }} as {{ column }},
            {{ uplift.heldout_error(column, 'size', recipe) }} as {{ column }}_error,
        {% endfor %}
        {{ uplift.mean('sent', 'size') }} as share_sent,
        {{ uplift.mean('spend', 'size') }} as spend,
        greatest(0, {{ uplift.mean('promised_squared', 'size') }} - power({{ uplift.mean('promised', 'size') }}, 2)) as variance
    from units
    group by policy
)

select
    means.policy,
    targets.target,
    means.share_sent,
    means.spend,
    coalesce(means.spend * sizes.eligible_clients > {{ uplift.cap(caps.whole_budget) }}, false) as is_over_budget,
    means.earned as estimate,
    -- A short list also differs by chance from the rows that stand for it.
    {{ uplift.interval('means.earned', 'sqrt(power(means.earned_error, 2) + means.variance / greatest(sizes.eligible_clients, 1))') }},
    {% for rival in ['over_everybody', 'over_likely_buyers'] %}
        means.{{ rival }},
        {{ uplift.interval('means.' ~ rival, 'means.' ~ rival ~ '_error', rival ~ '_') }},
    {% endfor %}
    cast(sizes.eligible_clients as bigint) as eligible_clients,
    (select max(weights.reason) from {{ ref('uplift_list_weights') }} as weights) as reason,
    active_model.model_id
from means
inner join {{ ref('uplift_targets') }} as targets on targets.decides_audience
cross join sizes
cross join {{ ref('uplift_active_model') }} as active_model
