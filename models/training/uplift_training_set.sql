{% set offers = uplift.plan().recipe.offers %}

with sampled as (
    select * from {{ ref('uplift_features') }}
    where weight is not null
),

by_offer as (
    select
        {% for offer in offers %}
            max(if(offers.arm = {{ loop.index }}, chances.propensity, null)) as propensity_{{ loop.index }},
            max(if(offers.arm = {{ loop.index }}, ipc_targets.z, null)) as z_{{ loop.index }},
        {% endfor %}
        max(chances.control_propensity) as propensity_0,
        sampled.row_key as sampled_row
    from sampled
    inner join {{ ref('uplift_propensities') }} as chances on sampled.row_key = chances.row_key
    inner join {{ ref('uplift_offers') }} as offers on chances.offer_arm = offers.arm
    left join {{ ref('uplift_ipc_targets') }} as ipc_targets
        on sampled.client_id = ipc_targets.client_id and sampled.period = ipc_targets.period and offers.offer = ipc_targets.offer
    group by sampled.row_key
)

select
    sampled.*,
    by_offer.*
from sampled
inner join by_offer on sampled.row_key = by_offer.sampled_row
