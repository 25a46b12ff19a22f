{% set plan = uplift.plan() %}
{% set features, encodings = plan.recipe.features, uplift.diagnostic('encodings') %}
{% set levels = uplift.levels_by_column(encodings, ref('uplift_active_model')) if plan.run_id else {} %}

with given as (
    select
        *,
        {{ 'row_number() over (partition by client_id order by period desc)' if plan.clients.has_periods else 1 }} as newness
    from ({{ uplift.input_rows(plan.clients) }}) as given
),

newest as (
    select
        {% for feature in features %}
            {{ uplift.with_leading_zeros(feature.column, levels.get(feature.column, [])) }} as {{ feature.column }},
        {% endfor %}
        client_id,
        client_text,
        unit_id,
        {% for column in (plan.clients.eligibility or {}).values() %}
            {{ column }},
        {% endfor %}
        eligible
    from given
    where newness = 1
)

{{ uplift.encode('newest', features, encodings, levels) }}
