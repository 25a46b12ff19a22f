{# One row for each feature of each row: the `keys`, `column_name`, and its `number` or `level`. #}
{% macro feature_values(relation, keys, features) %}
    {%- for is_text, alike in features | groupby('is_text') %}
        {%- set columns = alike | map(attribute='column') | join(', ') %}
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
