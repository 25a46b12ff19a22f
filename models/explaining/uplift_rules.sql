{% set recipe = uplift.plan().recipe %}

with search as (select * from {{ ref('uplift_rule_search') }}),

rules as (
    select * from search
    where row_key is null
),

heldout as (
    select
        rules.rule,
        options.unit_key,
        rules.offer is not null as sends,
        max(options.size) as size,
        sum(if(options.is_eligible and options.offer = rules.offer, options.weight * options.g, 0)) as earned,
        sum(if(options.is_eligible and options.offer = search.offer, options.weight * options.g, 0)) as earned_unseen
    from {{ ref('uplift_heldout_options') }} as options
    inner join search on options.client_id = search.row_key
    inner join rules on search.rule = rules.rule
    group by rules.rule, rules.offer, options.unit_key, options.client_id
),

-- The published rules flatter the rows that they were learned from. Rules found without each row do not.
flattery as (
    select {{ uplift.mean('earned - earned_unseen', 'if(sends, size, 0)') }} as per_client from heldout
),

units as ({{ uplift.per_unit('heldout', 'rule', {'size': 'size', 'earned': 'earned'}) }}),

means as (
    select
        rule,
        {{ uplift.mean('earned', 'size') }} as earned,
        {{ uplift.heldout_error('earned', 'size', recipe) }} as standard_error
    from units
    group by rule
),

valued as (
    select
        rules.*,
        if(rules.offer is null, 0e0, means.earned - flattery.per_client) as estimate,
        if(rules.offer is null, 0e0, means.standard_error) as standard_error
    from rules
    left join means on rules.rule = means.rule
    cross join flattery
)

select
    valued.rule,
    valued.offer,
    valued.condition,
    valued.description,
    valued.clients,
    valued.eligible_clients,
    targets.target,
    valued.estimate,
    {{ uplift.interval('valued.estimate', 'valued.standard_error') }},
    active_model.model_id
from valued
inner join {{ ref('uplift_targets') }} as targets on targets.decides_audience
cross join {{ ref('uplift_active_model') }} as active_model
