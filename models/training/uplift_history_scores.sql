with past as (
    select
        predictions.*,
        cast(chances.arm = chances.offer_arm as int) as treated,
        cast(chances.arm = 0 as int) as control,
        chances.propensity,
        chances.control_propensity,
        chances.supported,
        chances.control_supported
    from {{ ref('uplift_predictions') }} as predictions
    inner join {{ ref('uplift_propensities') }} as chances
        on predictions.row_key = chances.row_key and predictions.offer_arm = chances.offer_arm
)

select
    *,
    case
        when supported
            then
                if_offer - if_control
                + treated * (observed - if_offer) / propensity
                - control * (observed - if_control) / control_propensity
    end as g,
    -- The effect on the treated needs only controls who resemble them.
    case
        when control_supported
            then (treated - control * propensity / control_propensity) * (observed - if_control)
    end as g_on_treated
from past
