with stored as ({{ uplift.diagnostic('uplift_effects') }}),

-- A send cost moves every treated row alike, so a new one changes no standard error.
effects as (
    select
        stored.*,
        offers.offer,
        if(stored.target = 'outcome', targets.outcome_offset, 0) as mean_offset,
        if(stored.target = 'outcome', targets.outcome_sign, 1) as mean_sign,
        if(stored.target = 'profit', offers.send_cost, 0e0) as send_cost
    from stored
    inner join {{ ref('uplift_offers') }} as offers on stored.offer_arm = offers.arm
    left join {{ ref('uplift_targets') }} as targets on stored.target = targets.target
)

select
    effects.offer,
    effects.target,
    effects.treated_mean - effects.send_cost - effects.control_mean as naive,
    effects.estimate - effects.send_cost as estimate,
    {{ uplift.interval('effects.estimate - effects.send_cost', 'effects.standard_error') }},
    effects.supported_share,
    effects.treated_estimate - effects.send_cost as treated_estimate,
    {{ uplift.interval('effects.treated_estimate - effects.send_cost', 'effects.treated_error', 'treated_') }},
    effects.mean_offset + effects.mean_sign * (effects.treated_mean - effects.send_cost) as treated_mean,
    effects.mean_offset + effects.mean_sign * effects.control_mean as control_mean,
    effects.design_effect,
    active_model.model_id
from effects cross join {{ ref('uplift_active_model') }} as active_model
