with evidence as (
    select
        evidence.*,
        offers.offer,
        targets.decides_audience,
        cast(evidence.arm = offers.arm as int) as treated,
        cast(evidence.arm = 0 as int) as control,
        evidence.expected_cost + offers.send_cost as cost,
        if(evidence.target = 'profit', offers.send_cost, 0e0) as send_cost
    from {{ ref('uplift_evidence') }} as evidence
    inner join {{ ref('uplift_offers') }} as offers on evidence.offer_arm = offers.arm
    inner join {{ ref('uplift_targets') }} as targets on evidence.target = targets.target
    where evidence.model_id = (select active_model.model_id from {{ ref('uplift_active_model') }} as active_model)
)

select
    model_id,
    row_key,
    unit_key,
    is_test,
    offer,
    target,
    decides_audience,
    treated,
    control,
    supported,
    control_supported,
    truth,
    baseline,
    cost,
    send_cost,
    scores,
    {{ uplift.element('scores', 1) }} - send_cost as gain,
    observed - treated * send_cost as observed,
    case
        when supported
            then
                if_offer - if_control - send_cost
                + treated * (evidence.observed - if_offer) / propensity
                - control * (evidence.observed - if_control) / control_propensity
    end as g,
    -- The effect on the treated needs only controls who resemble them.
    case
        when control_supported
            then (treated - control * propensity / control_propensity) * (evidence.observed - if_control) - treated * send_cost
    end as g_on_treated
from evidence
