with drift as (select * from {{ ref('uplift_drift') }})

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

union all

select
    'outside_range' as check_name,
    feature as subject,
    {{ uplift.verdict(
        'fail',
        'outside_share > 0.5',
        '"{feature}" drives the scores, but {round(100 * outside_share, 1)}% of the eligible clients lie well outside the history
        in it, which says nothing of them. If it is a date or a running total, give it relative to the day of sending, such as
        days since. Otherwise train on a history like these clients, or leave it out.',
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
