with stored as ({{ uplift.diagnostic('uplift_effects') }}),

strengths as ({{ uplift.diagnostic('strengths') }}),

-- A confounder with the shares y and t biases the estimate by at most bias_scale * sqrt(y * t / (1 - t)).
bounded as (
    select
        effects.*,
        strengths.feature,
        strengths.outcome_share,
        strengths.treatment_share,
        strengths.is_logged,
        power(effects.estimate / nullif(stored.bias_scale, 0), 2) as odds,
        stored.bias_scale * sqrt(strengths.outcome_share * strengths.treatment_share / (1 - strengths.treatment_share)) as bias
    from {{ ref('uplift_effects') }} as effects
    inner join {{ ref('uplift_offers') }} as offers on effects.offer = offers.offer
    inner join stored on offers.arm = stored.offer_arm and effects.target = stored.target
    left join strengths on offers.arm = strengths.offer_arm and effects.target = strengths.target
)

select
    offer,
    target,
    estimate,
    (sqrt(odds * odds + 4 * odds) - odds) / 2 as robustness_value,
    feature,
    outcome_share as feature_outcome_share,
    treatment_share as feature_treatment_share,
    low - bias as low,
    high + bias as high,
    coalesce(is_logged = 'True', {{ 'true' if uplift.plan().recipe.propensity else 'false' }}) as is_logged,
    model_id
from bounded
