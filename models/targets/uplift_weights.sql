{{ config(materialized='view', enabled=uplift.is_training()) }}

{% for offer in uplift.plan().offers %}
    {{ 'union all' if not loop.first }}
    select
        client_id,
        period,
        {{ uplift.literal(offer) }} as offer,
        if(arm = 0, 'control', 'offer') as arm,
        propensity_{{ loop.index }} / nullif(propensity_{{ loop.index }} + propensity_0, 0) as propensity,
        1 / nullif(if(arm = 0, propensity_0, propensity_{{ loop.index }}), 0) as weight,
        supported_0 and supported_{{ loop.index }} as supported
    from {{ ref('uplift_propensities') }}
    where arm in (0, {{ loop.index }})
{% endfor %}
