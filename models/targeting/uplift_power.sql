{% set holdout = uplift.number(uplift.caps().holdout) %}

with arms as ({{ uplift.diagnostic('uplift_arms') }}),

audience as (
    select
        model_id,
        offer,
        count(*) as clients,
        sum(expected_cost) as expected_spend,
        avg(baseline) as baseline,
        avg(expected_uplift) as outcome,
        avg(expected_profit) as profit
    from {{ ref('uplift_audience') }}
    group by model_id, offer
),

-- The audience converts at its own rate, so each arm's past moments are scaled to that rate.
sides as (
    select
        audience.*,
        targets.target,
        if(targets.target = 'profit', audience.profit, audience.outcome) as promised,
        if(targets.target = 'profit', arms.mean_profit, arms.mean_outcome) as mean,
        if(targets.target = 'profit', arms.mean_square_profit, arms.mean_square_outcome) as mean_square,
        audience.clients * if(arms.arm = 0, {{ holdout }}, 1 - {{ holdout }}) as side_clients,
        if(targets.outcome_is_conversion, (audience.baseline + if(arms.arm = 0, 0, audience.outcome)) / arms.mean_outcome, 1e0) as scale
    from audience
    inner join arms on audience.offer = arms.label or arms.arm = 0
    cross join {{ ref('uplift_targets') }} as targets
)

select
    offer,
    target,
    clients,
    cast(round(clients * {{ holdout }}) as bigint) as holdout_clients,
    expected_spend,
    promised,
    -- 1.96 for a 95% interval, plus 0.84 for an 80% chance that it clears zero.
    case
        when min(side_clients) >= 1
            then 2.8016 * sqrt(sum(greatest(0, scale * mean_square - power(scale * mean, 2)) / nullif(side_clients, 0)))
    end as detectable,
    model_id
from sides
group by model_id, offer, target, clients, expected_spend, promised
