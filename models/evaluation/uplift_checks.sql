with leaderboard as (
    select * from {{ ref('uplift_leaderboard') }}
    where is_chosen and target in (
        select targets.target from {{ ref('uplift_targets') }} as targets
        where targets.decides_audience
    )
),

drift as (select * from {{ ref('uplift_drift') }}),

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

    select
        'drift' as check_name,
        feature as subject,
        {{ uplift.verdict(
            'warn',
            'has_drifted',
            'The clients to score differ from the history in "{feature}" (stability index {round(psi, 2)}). Their scores are less sure.',
            'The clients to score resemble the history in "{feature}".',
        ) }}
    from drift

    union all

    select
        'pooled_levels' as check_name,
        feature as subject,
        {{ uplift.verdict(
            'warn',
            'pooled_share > 0.05',
            '{round(100 * pooled_share, 1)}% of the clients have a level of "{feature}" that was rare or unseen in training. They are pooled as other.',
            '{round(100 * pooled_share, 1)}% of the clients have a level of "{feature}" that is pooled as other.',
        ) }}
    from drift
    where pooled_share is not null
)

select
    checks.*,
    active_model.model_id
from checks cross join {{ ref('uplift_active_model') }} as active_model
