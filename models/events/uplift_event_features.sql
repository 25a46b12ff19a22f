{% set plan = uplift.event_plan() %}

with sends as (select * from {{ ref('uplift_sends') }}),

-- Training, scoring and frozen campaigns differ only in the time.
moments as (
    select
        client_id,
        sent_time
    from sends
    where status in ('used', 'open') and {{ 'true' if plan.trains else 'false' }}
    union
    select
        client_id,
        cast({{ plan.as_of }} as bigint) as sent_time
    from ({{ uplift.input_rows(plan.clients) }}) as clients
    where client_id is not null
),

-- By the day, so that a send which is logged twice counts once, and never for itself.
earlier_sends as (
    select distinct
        client_id,
        {{ uplift.days('(%s + 1)' % uplift.day_of('sent_time')) }} - 1 as event_time
    from sends
    where is_sent
),

{% for feed in plan.feeds %}
    {% set longest = uplift.days(feed.windows[-1]) %}
    past_{{ loop.index }} as (
        select
            events.*,
            moments.sent_time,
            moments.sent_time - events.event_time as age
        from (
            {% if feed.events %}
                {{ uplift.input_rows(feed.events) }}
            {% else %}
                select * from earlier_sends
            {% endif %}
            -- With a client's events together, DuckDB adds them up at once instead of spilling them: three times as fast.
            {{ uplift.by_engine('order by client_id', '') }}
        ) as events
        -- The one place where events meet a send: nothing at or after it gets through.
        inner join moments on events.client_id = moments.client_id and events.event_time < moments.sent_time
    ),

    totals_{{ loop.index }} as (
        select
            {% for days in feed.windows %}
                count(if(age <= {{ uplift.days(days) }}, 1, null)) as count_{{ days }},
            {% endfor %}
            {% for k in range(feed.amounts) %}
                {% for days in feed.summed_windows %}
                    -- Rounded, so that the order of adding changes no model.
                    round(sum(if(age <= {{ uplift.days(days) }}, amount_{{ k }}, null)), 8) as sum_{{ k }}_{{ days }},
                {% endfor %}
                count(if(age <= {{ longest }}, amount_{{ k }}, null)) as filled_{{ k }},
            {% endfor %}
            {% for levels in feed.levels %}
                {% set k = loop.index0 %}
                {% for n in range(levels) %}
                    count(if(age <= {{ longest }} and level_{{ k }} = {{ n }}, 1, null)) as level_{{ k }}_{{ n }},
                {% endfor %}
            {% endfor %}
            min(event_time) as first_time,
            max(event_time) as last_time,
            client_id,
            sent_time
        from past_{{ loop.index }}
        group by client_id, sent_time
    ),

    feed_{{ loop.index }} as (
        select
            {% if feed.trend_windows %}
                {% set short, long = feed.trend_windows %}
                (count_{{ short }} * {{ long }} - count_{{ long }} * {{ short }}) / {{ uplift.number(long) }} as trend,
            {% endif %}
            {% for k in range(feed.amounts) %}
                sum_{{ k }}_{{ feed.windows[-1] }} / nullif(filled_{{ k }}, 0) as mean_{{ k }},
            {% endfor %}
            {% for levels in feed.levels %}
                {% set k = loop.index0 %}
                {% for n in range(levels) %}
                    level_{{ k }}_{{ n }} * 1e0 / nullif(count_{{ feed.windows[-1] }}, 0) as share_{{ k }}_{{ n }},
                {% endfor %}
            {% endfor %}
            {{ uplift.day_of('sent_time') }} - {{ uplift.day_of('first_time') }} as since_first,
            {{ uplift.day_of('sent_time') }} - {{ uplift.day_of('last_time') }} as since_last,
            *
        from totals_{{ loop.index }}
    ),
{% endfor %}

-- noqa: disable=LT02,LT04
named as (
    select
        moments.client_id,
        {{ uplift.as_timestamp('moments.sent_time') }} as as_of
        {% for feed in plan.feeds %}
            {% set totals = 'feed_%d' % loop.index %}
            {% for feature in feed.features %}
                {% set empty = 'null' if feature.empty is none else feature.empty %}
                , coalesce({{ totals }}.{{ feature.column }}, {{ empty }}) as {{ feature.name }}
            {% endfor %}
        {% endfor %}
    from moments
    {% for feed in plan.feeds %}
        left join feed_{{ loop.index }}
            on moments.client_id = feed_{{ loop.index }}.client_id and moments.sent_time = feed_{{ loop.index }}.sent_time
    {% endfor %}
)

select * from named
