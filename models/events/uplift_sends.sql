{% set plan = uplift.event_plan() %}

with history as (
    {% if plan.history %}
        {{ uplift.input_rows(plan.history) }}
    {% else %}
        {{ uplift.inline_rows({'client_id': plan.key_type, 'sent_time': 'bigint', 'is_sent': 'boolean'}, []) }}
    {% endif %}
),

campaigns as (
    {{ uplift.inline_rows(
        {'campaign': 'string', 'sent_time': 'bigint', 'window_days': 'int', 'is_used': 'boolean', 'replaces_history': 'boolean'},
        plan.campaigns,
    ) }}
),

frozen as (
    select
        campaigns.*,
        try_cast(assignments.client_id as {{ plan.key_type }}) as client_id,
        assignments.is_sent,
        -- Against a global holdout, every client is measured.
        assignments.propensity > 0 or bool_or(assignments.role = 'global_holdout') over (partition by assignments.campaign) as is_measured
    from {{ uplift.frozen_assignments() }} as assignments
    inner join campaigns on assignments.campaign = campaigns.campaign
),

-- A log of sends comes to hold the frozen campaigns too, and often without their holdout.
logged as (
    select distinct
        client_id,
        {{ uplift.day_of('sent_time') }} as day
    from frozen
    where replaces_history
)

select
    cast(null as string) as campaign,
    history.client_id,
    history.sent_time,
    history.is_sent,
    {{ plan.window_days | int }} as window_days,
    {% if plan.cover %}
        case
            when logged.client_id is not null then 'frozen'
            when history.sent_time < {{ plan.cover.first }} then 'early'
            when history.sent_time > {{ plan.cover.last }} then 'open'
            else 'used'
        end as status
    {% else %}
        'unused' as status
    {% endif %}
from history
left join logged on history.client_id = logged.client_id and {{ uplift.day_of('history.sent_time') }} = logged.day
where history.client_id is not null

union all

select
    campaign,
    client_id,
    sent_time,
    is_sent,
    window_days,
    if(is_used and is_measured, 'used', 'unused') as status
from frozen
where client_id is not null and is_measured
