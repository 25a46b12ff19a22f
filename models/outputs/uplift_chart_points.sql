{% for name in [
    'uplift_checks', 'uplift_curves', 'uplift_calibration', 'uplift_drivers', 'uplift_harm_scores',
    'uplift_blend', 'uplift_overlap', 'uplift_support', 'uplift_balance',
] %}
-- depends_on: {{ ref(name) }}
{% endfor %}

with scores as (
    select
        offer,
        chart,
        score
    from {{ ref('uplift_sample_scores') }}
    unpivot (score for chart in (uplift, profit_uplift, ipc))
),

ends as (
    select
        chart,
        least(percentile_cont(0.005) within group (order by score), 0) as low,
        greatest(percentile_cont(0.995) within group (order by score), 0) as high
    from scores
    group by chart
),

-- Forty bins that meet at zero and that all offers share. The outer ones take in the tails.
binned as (
    select
        scores.*,
        least(greatest(scores.score, ends.low), ends.high) as clipped,
        coalesce(nullif((ends.high - ends.low) / 40, 0), 1e-3) as width
    from scores
    inner join ends on scores.chart = ends.chart
),

points as (
    select
        chart,
        offer,
        floor(clipped / width) * width as x,
        cast(count(*) as double) as y,
        width,
        count_if(score > 0) as positive
    from binned
    group by chart, offer, floor(clipped / width), width

    union all

    -- About 400 held-out rows for each offer, spread evenly over the ranking.
    select distinct
        'truth' as chart,
        offer,
        truth as x,
        score as y,
        null as width,
        null as positive
    from {{ ref('uplift_ranked') }}
    where is_chosen and learner is not null and truth is not null and fold = 0 and {{ uplift.quick_draw('score, truth') }} * row_count < 400
)

-- This is a full run's last model before targeting, so even with no point it tells which run finished.
select
    finished.run_id,
    points.*
from (select {{ uplift.literal(uplift.plan().run_id or '') }} as run_id) as finished
left join points on true
