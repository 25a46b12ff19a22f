with evidence as (
    select
        evidence.*,
        offers.offer,
        targets.decides_audience,
        evidence.expected_cost + offers.send_cost as cost,
        if(evidence.target = 'profit', offers.send_cost, 0e0) as send_cost
    from {{ ref('uplift_evidence') }} as evidence
    inner join {{ ref('uplift_offers') }} as offers on evidence.offer_arm = offers.arm
    inner join {{ ref('uplift_targets') }} as targets on evidence.target = targets.target
    where evidence.model_id = (select active_model.model_id from {{ ref('uplift_active_model') }} as active_model)
)

select
    * {{ uplift.by_engine('exclude', 'except') }} (g),
    g - send_cost as g,
    g is not null as supported,
    {{ uplift.element('scores', 1) }} - send_cost as gain
from evidence
