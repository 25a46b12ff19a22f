{% set recipe = uplift.plan().recipe %}

{% for harm in recipe.harms or [none] %}
    {{ 'union all' if not loop.first }}
    {% set effect = 'harm_' ~ loop.index0 if harm else 'cast(null as double)' %}
    select
        client_id,
        offer,
        {{ uplift.literal(harm and harm.name) }} as harm,
        {{ effect }} as effect,
        {{ effect }} * {{ uplift.number(recipe.harm_costs[loop.index0] if harm else 0) }} as cost,
        model_id
    from {{ ref('uplift_scores') }}
    where {{ 'true' if harm else 'false' }}
{% endfor %}
