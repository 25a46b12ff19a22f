{{ config(materialized='view', enabled=uplift.is_training()) }}

{% set plan = uplift.plan() %}

with ipc_targets as (
    select
        {% for offer in plan.offers %}
            max(case when offer = {{ uplift.literal(offer) }} then z end) as z_{{ loop.index }},
        {% endfor %}
        client_id,
        period
    from {{ ref('uplift_ipc_targets') }}
    group by client_id, period
)

select
    {% for offer in plan.offers %}
        ipc_targets.z_{{ loop.index }},
        propensities.propensity_{{ loop.index }},
    {% endfor %}
    propensities.propensity_0,
    sampled.*
from {{ ref('uplift_training_sample') }} as sampled
inner join {{ ref('uplift_propensities') }} as propensities
    on sampled.client_id = propensities.client_id and sampled.period = propensities.period
left join ipc_targets
    on sampled.client_id = ipc_targets.client_id and sampled.period = ipc_targets.period
