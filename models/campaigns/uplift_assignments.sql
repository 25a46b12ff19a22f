{{ config(materialized='incremental', incremental_strategy='append', full_refresh=false) }}

{% set plan = uplift.plan() %}
{% set settings = uplift.targeting_settings(plan) %}
{% set should_freeze = uplift.should_freeze(settings.campaign) %}
{% if should_freeze %}
    {# The JSON is built beside a join, which takes most of the memory. #}
    {% do uplift.fit_to_memory(plan, for_column=4) %}
{% endif %}
{% set holdout, explore = uplift.number(settings.holdout), uplift.number(settings.explore) %}
{% set snapshot = {} %}
{% for feature in plan.features %}
    {% do snapshot.update({feature.name | lower: 'clients.' ~ feature.column}) %}
{% endfor %}

with draws as (
    {{ uplift.exploration_draws(settings, plan) }}
),

offers as ({{ uplift.offer_rows(plan) }}),

roles as (
    select
        draws.client_id,
        draws.model_id,
        draws.baseline,
        coalesce(audience.offer, draws.offer) as offer,
        coalesce(audience.expected_uplift, draws.uplift) as expected_uplift,
        coalesce(audience.expected_profit, draws.profit_uplift) as expected_profit,
        coalesce(audience.expected_cost, draws.expected_cost) as expected_cost,
        case
            when audience.client_id is null then if(draws.eligible and draws.is_drawn, 'explore', 'none')
            when {{ uplift.draw('draws.client_id', 'holdout:' ~ settings.campaign) }} < {{ holdout }} then 'holdout'
            else 'target'
        end as role,
        case
            when audience.client_id is not null then 1 - {{ holdout }}
            when draws.eligible then {{ explore }} / {{ plan.offers | length }}
            else 0e0
        end as propensity
    from draws
    left join {{ ref('uplift_audience') }} as audience on draws.client_id = audience.client_id
)

select
    {{ uplift.literal(settings.campaign) }} as campaign,
    {{ uplift.column_as_text(dict(plan.clients.id, sql='roles.client_id')) }} as client_id,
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
    cast(current_timestamp as timestamp) as assigned_at,
    -- A client who had no chance of an offer is never trained on.
    if(roles.propensity > 0, {{ uplift.json_object(snapshot) }}, null) as features
from roles
inner join {{ ref('uplift_clients') }} as clients on roles.client_id = clients.client_id
inner join offers on roles.offer = offers.offer
where {{ 'true' if should_freeze else 'false' }}
