{# One row for each feature of each row: the `keys`, `column_name`, and its `number` or `level`. #}
{% macro feature_values(relation, keys, plan) %}
    {%- for is_text, features in plan.features | groupby('is_text') %}
        {%- set columns = features | map(attribute='column') | join(', ') %}
        {{ 'union all' if not loop.first }}
        select
            {{ keys }},
            column_name,
            {{ 'cast(null as double)' if is_text else 'feature_value' }} as number,
            {{ 'feature_value' if is_text else 'cast(null as string)' }} as level
        from (select {{ keys }}, {{ columns }} from {{ relation }}) as wide
        unpivot include nulls (feature_value for column_name in ({{ columns }}))
    {%- endfor %}
{% endmacro %}
