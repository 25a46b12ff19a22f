with sends as (
    select
        *,
        cast({{ uplift.as_timestamp('sent_time') }} as date) as day,
        min(if(is_sent and status <> 'frozen', sent_time, null)) over (
            partition by client_id order by sent_time range between 1 following and unbounded following
        ) as next_offer
    from {{ ref('uplift_sends') }}
),

totals as (
    select
        count(if(status = 'used', 1, null)) as used,
        count(if(status = 'early', 1, null)) as early,
        max(if(status = 'early', day, null)) as last_early,
        count(if(status = 'open', 1, null)) as uncovered,
        min(if(status = 'open', day, null)) as first_uncovered,
        count(if(status = 'frozen', 1, null)) as frozen,
        count(if(status = 'used' and next_offer < sent_time + {{ uplift.days('window_days') }}, 1, null)) as overlapping
    from sends
)

select
    'covered_windows' as check_name,
    'sends' as subject,
    {{ uplift.verdict(
        'warn',
        'uncovered > 0',
        '{uncovered} sends, from {first_uncovered} on, are left out, as the events do not yet cover their window.',
        'The events cover the window of every send.',
    ) }}
from totals

union all

select
    'covered_past' as check_name,
    'sends' as subject,
    {{ uplift.verdict(
        'warn',
        'early > 0',
        '{early} sends, up to {last_early}, are left out, as the events start too late for them. Load older events to use them.',
        'The events start early enough for every send.',
    ) }}
from totals

union all

select
    'overlapping_windows' as check_name,
    'sends' as subject,
    {{ uplift.verdict(
        'warn',
        'overlapping > 0',
        'Windows overlap: for {overlapping} of {used} sends, the client got another offer before the window closed, and an event
        then counts for both. The effect is that of one send with the later ones as they were, so effects do not add up over sends.',
        'No client got another offer within the window of a send.',
    ) }}
from totals

union all

select
    'counted_once' as check_name,
    'sends' as subject,
    'pass' as status,
    concat(frozen, ' rows of the history are of a frozen campaign, and are learned from as it was frozen.') as detail
from totals
where frozen > 0
