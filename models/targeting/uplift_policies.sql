{% set plan = uplift.plan() %}
{% set caps = uplift.heldout_caps(uplift.targeting_settings(plan), plan) %}
{% set options = ref('uplift_heldout_options') %}

with options as (select * from {{ options }}),

by_model as (
    {{ uplift.allocate('(select * from ' ~ options ~ ' where supported)', caps.budget, caps.max_clients, plan) }}
),

-- Without a model, a team would send the offer that is best on average.
usual_offer as (
    select offer from options
    group by offer
    order by avg(gain) desc, offer
    limit 1
),

reach as (
    select
        (select count(*) from by_model) as sent,
        count(*) as row_count
    from options
    where offer in (select usual_offer.offer from usual_offer)
),

usual as (
    select
        options.*,
        reach.sent * 1e0 / reach.row_count as random_chance,
        {{ uplift.part_before(
            'reach.sent',
            '(rank() over (partition by options.offer order by options.baseline desc) - 1)',
            'count(*) over (partition by options.offer order by options.baseline desc)',
        ) }} as likely_chance
    from options
    inner join usual_offer on options.offer = usual_offer.offer
    cross join reach
),

policies as (
    {{ uplift.inline_rows({'policy': 'string'}, [['nobody'], ['everybody'], ['random'], ['likely buyers'], ['model']]) }}
),

-- Random and likely buyers go to as many clients as the model does.
decisions as (
    select
        usual.model_id,
        policies.policy,
        usual.person_id as client_id,
        usual.g as everybody,
        usual.g * usual.likely_chance as likely_buyers,
        case policies.policy
            when 'nobody' then 0e0
            when 'everybody' then 1e0
            when 'random' then usual.random_chance
            when 'likely buyers' then usual.likely_chance
            else if(by_model.client_id is null, 0e0, 1e0)
        end as chance,
        if(policies.policy = 'model', coalesce(by_model.g, 0), usual.g) as g,
        if(policies.policy = 'model', coalesce(by_model.cost, 0), usual.cost) as cost
    from usual
    left join by_model on usual.client_id = by_model.client_id
    cross join policies
),

clients as (
    {{ uplift.per_client('decisions', 'model_id, policy', {
        'row_count': '1',
        'sent': 'chance',
        'spend': 'chance * cost',
        'earned': 'chance * g',
        'over_everybody': 'chance * g - everybody',
        'over_likely_buyers': 'chance * g - likely_buyers',
    }, plan) }}
)

select
    clients.policy,
    '{{ plan.targets | last }}' as target,
    {{ uplift.mean('sent', 'row_count') }} as share_sent,
    {{ uplift.mean('spend', 'row_count') }} as spend,
    {% for column, name, prefix in [
        ('earned', 'estimate', ''),
        ('over_everybody', 'over_everybody', 'over_everybody_'),
        ('over_likely_buyers', 'over_likely_buyers', 'over_likely_buyers_'),
    ] %}
        {% set mean = uplift.mean('clients.' ~ column, 'row_count') %}
        {{ mean }} as {{ name }},
        {{ uplift.interval(mean, uplift.standard_error('clients.' ~ column, 'row_count'), prefix) }},
    {% endfor %}
    cast({{ caps.eligible_clients }} as bigint) as eligible_clients,
    clients.model_id
from clients
group by clients.model_id, clients.policy
