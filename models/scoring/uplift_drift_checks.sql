{% set counts_sends = (uplift.plan().recipe.feeds or []) | selectattr('is_built_in') | list %}

with drift as (
    select
        *,
        -- A first campaign has no earlier sends, so these always differ. It matters only where the history is thin.
        {{ 'true' if counts_sends else 'false' }} and feature in ('sends_days_since_last', 'sends_count_30d', 'sends_count_90d')
        and history_share >= 0.05 as follows_calendar
    from {{ ref('uplift_drift') }}
)

select
    'drift' as check_name,
    feature as subject,
    {{ uplift.verdict(
        'warn',
        'has_drifted and not follows_calendar',
        'The clients to score differ from the history in "{feature}" (stability index {round(psi, 2)}). Their scores are less sure.',
        'The history has clients like those to score in "{feature}".',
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

union all

select
    'outside_range' as check_name,
    feature as subject,
    {{ uplift.verdict(
        'fail',
        'outside_share > 0.5',
        '"{feature}" drives the scores, but {round(100 * outside_share, 1)}% of the eligible clients lie well outside the history
        in it, which says nothing of them. If it is a date or a running total, give it relative to the day of sending, such as
        days since, which uplift_sent_at does for a date. Otherwise train on a history like these clients, or leave it out.',
        'Most eligible clients lie within the history in "{feature}".',
    ) }}
from drift
where outside_share > 0

union all

select
    'partly_outside_range' as check_name,
    feature as subject,
    {{ uplift.verdict(
        'warn',
        'true',
        '{round(100 * outside_share, 1)}% of the eligible clients lie well outside the history in "{feature}", so they are unsupported.',
        '',
    ) }}
from drift
where outside_share between 0.01 and 0.5
