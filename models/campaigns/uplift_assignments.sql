{{ config(post_hook='{{ uplift.restore_settings(ref("uplift_caps")) }}') }}

{% set caps = uplift.caps() %}
{% set holdout, explore = uplift.number(caps.holdout), uplift.number(caps.explore_rate) %}
{% set draws = uplift.draws(ref('uplift_clients'), ref('uplift_scores'), ref('uplift_offers'), caps.campaign) %}
{% set audience, plan = ref('uplift_audience'), uplift.plan() %}
{% set holdout_draw = uplift.draw('clients.unit_id', 'holdout:' ~ caps.campaign) %}

{% call uplift.with_stored_rows(has_new_rows=caps.freezes) %}
    with roles as (
        select
            clients.client_text as client_id,
            clients.model_id,
            clients.baseline,
            coalesce(audience.offer, clients.offer) as offer,
            coalesce(audience.expected_uplift, clients.uplift) as expected_uplift,
            coalesce(audience.expected_profit, clients.profit_uplift) as expected_profit,
            coalesce(audience.expected_cost, clients.expected_cost) as expected_cost,
            case
                when audience.client_id is null then if(clients.eligible and clients.explore_draw < {{ explore }}, 'explore', 'none')
                when {{ 'clusters.holdout_draw' if plan.clients.has_clusters else holdout_draw }} < {{ holdout }} then 'holdout'
                else 'target'
            end as role,
            case
                when audience.client_id is not null then 1 - {{ holdout }}
                when clients.eligible then {{ explore }} / {{ caps.offers }}
                else 0e0
            end as propensity,
            -- A client who had no chance of an offer is never trained on.
            if(audience.client_id is not null or (clients.eligible and {{ explore }} > 0), {{ uplift.features_as_json(plan) }}, null) as features
        from ({{ draws }}) as clients
        left join {{ audience }} as audience on clients.client_id = audience.client_id
        {% if plan.clients.has_clusters %}
            -- Evenly spaced from a random start: each chance is exact, and a few clusters cannot all miss the holdout.
            left join (
                select
                    clients.unit_id,
                    (row_number() over (order by {{ holdout_draw }}, clients.unit_id) - {{ uplift.draw('0', 'start:' ~ caps.campaign) }})
                    / count(*) over () as holdout_draw
                from {{ ref('uplift_clients') }} as clients
                inner join {{ audience }} as audience on clients.client_id = audience.client_id
                group by clients.unit_id
            ) as clusters on clients.unit_id = clusters.unit_id
        {% endif %}
    )

    select
        {{ uplift.literal(caps.campaign) }} as campaign,
        roles.client_id,
        if(roles.role = 'none', null, roles.offer) as offer,
        roles.role,
        roles.role in ('target', 'explore') as is_sent,
        roles.propensity,
        {% for column in ['expected_uplift', 'expected_profit', 'expected_cost'] %}
            if(roles.role = 'none', null, roles.{{ column }}) as {{ column }},
        {% endfor %}
        if(roles.role = 'none', null, offers.send_cost) as send_cost,
        roles.baseline,
        roles.model_id,
        current_timestamp as assigned_at,
        roles.features,
        {{ "cast('%s' as %s)" % (plan.sent_at, uplift.by_engine('timestamptz', 'timestamp')) if plan.sent_at else 'current_timestamp' }} as sent_at,
        cast({{ plan.window_days or 'null' }} as int) as window_days
    from roles
    inner join {{ ref('uplift_offers') }} as offers on roles.offer = offers.offer
{% endcall %}
