with scores as (select * from {{ ref('uplift_sample_scores') }}),

bins as ({{ uplift.diagnostic('uplift_bins') }}),

by_bin as (
    select
        scores.model_id,
        scores.offer,
        client_bins.column_name,
        client_bins.bin,
        count(*) as clients,
        avg(scores.uplift) as outcome,
        avg(scores.profit_uplift) as profit
    from {{ ref('uplift_client_bins') }} as client_bins
    inner join scores on client_bins.client_id = scores.client_id
    group by scores.model_id, scores.offer, client_bins.column_name, client_bins.bin
),

by_target as (
    select
        by_bin.model_id,
        by_bin.offer,
        targets.target,
        bins.feature,
        bins.label,
        if(targets.target = 'profit', by_bin.profit, by_bin.outcome) as effect,
        case when bins.up_to is not null then bins.bin end as position,
        by_bin.clients * 1e0 / sum(by_bin.clients) over (partition by by_bin.offer, targets.target, bins.feature) as share
    from by_bin
    inner join bins on by_bin.column_name = bins.column_name and by_bin.bin = bins.bin
    cross join {{ ref('uplift_targets') }} as targets
),

centred as (
    select
        *,
        effect - sum(share * effect) over one_feature as gap,
        position - sum(share * position) over one_feature / sum(if(position is null, null, share)) over one_feature as step,
        -- A bin of a few clients is too noisy to be named the best or the worst.
        row_number() over (partition by offer, target, feature order by share < 0.01, cast(effect as float) desc, label asc) as from_top,
        row_number() over (partition by offer, target, feature order by share < 0.01, cast(effect as float), label) as from_bottom
    from by_target
    window one_feature as (partition by offer, target, feature)
),

features as (
    select
        model_id,
        offer,
        target,
        feature,
        sqrt(sum(share * gap * gap)) as spread,
        1e-9 * max(abs(effect)) as rounding,
        sum(share * gap * step) / nullif(sqrt(sum(share * step * step)), 0) as trend,
        max(if(from_top = 1, label, null)) as highest_for,
        max(if(from_top = 1, effect, null)) as highest_effect,
        max(if(from_bottom = 1, label, null)) as lowest_for,
        max(if(from_bottom = 1, effect, null)) as lowest_effect
    from centred
    group by model_id, offer, target, feature
),

-- Scores that rank held-out rows no better than chance differ by noise.
judged as (
    select
        features.*,
        features.spread > features.rounding and coalesce(leaderboard.beats_random, true) as is_finding
    from features
    left join {{ ref('uplift_leaderboard') }} as leaderboard
        on features.offer = leaderboard.offer and features.target = leaderboard.target and leaderboard.is_chosen
)

select
    offer,
    target,
    feature,
    if(is_finding, spread * spread / sum(spread * spread) over (partition by offer, target), 0e0) as importance,
    case
        when not is_finding then 'none'
        when trend > 0.8 * spread then 'rises'
        when trend < -0.8 * spread then 'falls'
        else 'varies'
    end as direction,
    {% for column in ['highest_for', 'highest_effect', 'lowest_for', 'lowest_effect'] %}
        if(is_finding, {{ column }}, null) as {{ column }},
    {% endfor %}
    model_id
from judged
