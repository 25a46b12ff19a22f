{% set plan = uplift.event_plan() %}

with sends as (
    select distinct
        campaign,
        client_id,
        sent_time,
        window_days
    from {{ ref('uplift_sends') }}
    where status = 'used'
)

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
    {% set totals = 'feed_%d' % loop.index %}
    -- The arm has no part in this, so the control is measured as the offers are.
    left join (
        select
            {% for name, amount in feed.amounts.items() %}
                {{ 'round(sum(events.%s), 8)' % name if amount else 1 }} as {{ name }},
            {% endfor %}
            sends.campaign,
            sends.client_id,
            sends.sent_time
        from ({{ uplift.input_rows(feed.events) }}) as events
        inner join sends
            on
                events.client_id = sends.client_id
                and events.event_time >= sends.sent_time
                and events.event_time < sends.sent_time + {{ uplift.days('sends.window_days') }}
        group by sends.campaign, sends.client_id, sends.sent_time
    ) as {{ totals }}
        on
            sends.client_id = {{ totals }}.client_id
            and sends.sent_time = {{ totals }}.sent_time
            and sends.campaign is not distinct from {{ totals }}.campaign
{% endfor %}
