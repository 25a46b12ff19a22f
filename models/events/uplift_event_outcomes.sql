{% set plan = uplift.event_plan() %}

with sends as (
    select distinct
        campaign,
        client_id,
        sent_time,
        window_days
    from {{ ref('uplift_sends') }}
    where status = 'used'
),

-- The arm has no part in this, so the control is measured as the offers are.
{% for feed in plan.measured %}
    events_{{ loop.index }} as ({{ uplift.input_rows(feed.events) }}),

    feed_{{ loop.index }} as (
        select
            {% for name, amount in feed.amounts.items() %}
                {{ 'round(sum(events.%s), 8)' % name if amount else 1 }} as {{ name }},
            {% endfor %}
            sends.campaign,
            sends.client_id,
            sends.sent_time
        from events_{{ loop.index }} as events
        inner join sends
            on
                events.client_id = sends.client_id
                and events.event_time >= sends.sent_time
                and events.event_time < sends.sent_time + {{ uplift.days('sends.window_days') }}
        group by sends.campaign, sends.client_id, sends.sent_time
    ),
{% endfor %}

measured as (
    select
        {% for feed in plan.measured %}
            {% set totals = 'feed_%d' % loop.index %}
            {% for name in feed.amounts %}
                coalesce({{ totals }}.{{ name }}, 0) as {{ name }},
            {% endfor %}
        {% endfor %}
        sends.*
    from sends
    {% for feed in plan.measured %}
        left join feed_{{ loop.index }}
            on
                sends.client_id = feed_{{ loop.index }}.client_id
                and sends.sent_time = feed_{{ loop.index }}.sent_time
                and sends.campaign is not distinct from feed_{{ loop.index }}.campaign
    {% endfor %}
)

select * from measured
