with leaderboard as (
    select * from {{ ref('uplift_leaderboard') }}
    where is_chosen and target in (
        select targets.target from {{ ref('uplift_targets') }} as targets
        where targets.decides_audience
    )
),

checks as (
    {{ uplift.diagnostic('uplift_history_checks') }}
    union all
    select * from {{ ref('uplift_input_checks') }}
    union all
    {{ uplift.diagnostic('uplift_overlap_checks') }}

    union all

    select
        'beats_random' as check_name,
        offer as subject,
        {{ uplift.verdict(
            'warn',
            'not coalesce(beats_random, false)',
            'On held-out rows, the ranking by {target} for "{offer}" is not clearly better than random. The effect may
            be alike for everyone, or the history too small to tell clients apart.',
            'On held-out rows, the ranking by {target} for "{offer}" beats random.',
        ) }}
    from leaderboard

    union all

    select * from {{ ref('uplift_drift_checks') }}
)

select
    checks.*,
    active_model.model_id
from checks cross join {{ ref('uplift_active_model') }} as active_model
-- A refusal before the scores leaves its own checks in this table.
-- depends_on: {{ ref('uplift_scores') }}
