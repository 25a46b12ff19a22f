{{ config(post_hook='{{ uplift.restore_settings(ref("uplift_caps")) }}') }}

{% set caps, plan, audience = uplift.caps(), uplift.plan(), ref('uplift_audience') %}
{% set holdout, salt = uplift.number(caps.holdout), 'holdout:' ~ caps.campaign %}
{% set chances = {} %}
{% for row in caps.offers %}{% do chances.update({row[1]: 'clients.chance_' ~ row[0]}) %}{% endfor %}
{% set listed = chances.values() | join(', ') %}
{% set any_chance = '(' ~ chances.values() | join(' + ') ~ ')' %}
{% set needs_clusters = caps.global_holdout and plan.clients.has_clusters %}
{% set holdout_draw = 'clusters.holdout_draw' if plan.clients.has_clusters else uplift.draw('clients.unit_id', salt) %}
{% set chosen = '(select * from %s where client_id in (select client_id from %s))' % (ref('uplift_clients'), audience) %}
{% set with_chance = caps.counts.reached if caps.explore else '(select count(*) from %s)' % audience %}
{% set kept_share = 'least(1e0, %s / greatest(%s, 1))' % (uplift.number(caps.most_frozen or 0), with_chance) %}
{% set is_in_small_arm = 'if(audience.client_id is null, clients.is_drawn, %s < %s)' % (holdout_draw, holdout) %}
{% set is_in_large_arm = 'true' if caps.is_first_test else 'not ' ~ is_in_small_arm %}
{% set is_sampled = '%s < 1 and %s' % (kept_share, is_in_large_arm) if caps.most_frozen else 'false' %}
{% set draw = uplift.draw('clients.client_id', 'features:' ~ caps.campaign) %}
{% set weighted = uplift.features_as_json(plan, {'uplift_weight': '1 / ' ~ kept_share}) %}

{% call uplift.with_stored_rows(has_new_rows=caps.freezes) %}
    with roles as (
        select
            clients.client_text as client_id,
            clients.baseline,
            coalesce(audience.offer, if(clients.is_drawn, clients.offer, null)) as offer,
            coalesce(audience.expected_uplift, clients.uplift) as expected_uplift,
            coalesce(audience.expected_profit, clients.profit_uplift) as expected_profit,
            coalesce(audience.expected_cost, clients.expected_cost) as expected_cost,
            case
                when clients.is_global_holdout then 'global_holdout'
                when audience.client_id is not null then if({{ holdout_draw }} < {{ holdout }}, 'holdout', 'target')
                when clients.is_drawn then '{{ 'target' if caps.is_first_test else 'explore' }}'
                when {{ any_chance }} > 0 then '{{ 'holdout' if caps.is_first_test else 'none' }}'
                else 'none'
            end as role,
            case
                when audience.client_id is not null then 1 - {{ holdout }}
                when clients.is_drawn then {{ uplift.element('%s(%s)' % (uplift.by_engine('list_value', 'array'), listed), 'clients.position') }}
                else greatest(0e0, {{ listed }})
            end as propensity,
            if(audience.client_id is null and {{ any_chance }} > 0, {{ uplift.json_object(dict(chances, **{'': '1 - ' ~ any_chance})) }}, null)
                as propensities,
            -- A client who had no chance of an offer is never trained on, but the programme's read-out needs its cluster.
            case
                when audience.client_id is null and {{ any_chance }} = 0
                    then {{ uplift.json_object({'uplift_cluster': 'clients.unit_id'}) if needs_clusters else 'null' }}
                -- On a vast list, a weighted sample stands for the large arms.
                when {{ is_sampled }} then {{ 'if(%s < %s, %s, null)' % (draw, kept_share, weighted) if caps.most_frozen else 'null' }}
                else {{ uplift.features_as_json(plan) }}
            end as features
        from {{ ref('uplift_trials') }} as clients
        left join {{ audience }} as audience on clients.client_id = audience.client_id
        {% if plan.clients.has_clusters %}
            left join ({{ uplift.even_draws(chosen, 'holdout_draw', salt) }}) as clusters on clients.unit_id = clusters.unit_id
        {% endif %}
    )

    select
        {{ uplift.literal(caps.campaign) }} as campaign,
        roles.client_id,
        roles.offer,
        roles.role,
        roles.role in ('target', 'explore') as is_sent,
        roles.propensity,
        {% for column in ['expected_uplift', 'expected_profit', 'expected_cost'] %}
            if(roles.offer is null, null, roles.{{ column }}) as {{ column }},
        {% endfor %}
        offers.send_cost,
        roles.baseline,
        active_model.model_id,
        current_timestamp as assigned_at,
        roles.features,
        {{ "cast('%s' as %s)" % (plan.sent_at, uplift.by_engine('timestamptz', 'timestamp')) if plan.sent_at else 'current_timestamp' }} as sent_at,
        cast({{ plan.window_days or 'null' }} as int) as window_days,
        roles.propensities
    from roles
    left join ({{ uplift.live_offers(caps) }}) as offers on roles.offer = offers.offer
    cross join (select model_id from {{ ref('uplift_active_model') }}) as active_model
{% endcall %}
-- depends_on: {{ ref('uplift_trials') }}
-- depends_on: {{ ref('uplift_active_model') }}
