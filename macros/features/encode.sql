{#
    The levels in a query of encodings, by column. Of a large category, only the first and the padded
    ones: codes that start with a zero, and that no other level equals as a number.
#}
{% macro levels_by_column(encodings, relation) %}
    {% set query %}
        select {{ uplift.json_rows(['column_name', 'encoding', 'level', 'code', 'is_padded']) }}
        from (
            select *, level like '0_%' and translate(level, '0123456789', '') = ''
                and count(*) over (partition by column_name, try_cast(level as double)) = 1 as is_padded
            from ({{ encodings }}) as encodings
        ) as levels
        where encoding <> 'code' or code = 1 or is_padded
    {% endset %}
    {% set found = {} %}
    {% for column, encoding, level, code, is_padded in fromjson((run_query(query)[0][0] if uplift.is_built(relation) else none) or '[]') %}
        {% do found.setdefault(column, []).append({'encoding': encoding, 'level': level, 'code': code | int, 'is_padded': is_padded == 'true'}) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{#
    The numbers that the learners see, from the features of `relation` and a query of `encodings`:
    `x_` columns are numbers, and `c_` columns are the level codes of a large category.
#}
{% macro encode(relation, features, encodings, levels_by_column) %}
    {%- set coded = [] %}
    select
        {%- for feature in features %}
            {%- set levels = levels_by_column.get(feature.column, []) | sort(attribute='code') %}
            {%- set column = 'input_rows.' ~ feature.column %}
            {%- if not feature.is_text %}
                {{ column }} as x_{{ feature.column }},
            {%- elif not levels %}
                0 as x_{{ feature.column }},
            {%- elif levels[0].encoding == 'one_hot' %}
                {%- for level in levels %}
                    cast({{ column }} = {{ uplift.literal(level.level) }} as tinyint) as x_{{ feature.column }}_{{ level.code }},
                {%- endfor %}
            {%- elif levels[0].encoding == 'ordinal' %}
                case {{ column }}
                    {%- for level in levels %} when {{ uplift.literal(level.level) }} then {{ level.code }}{% endfor %}
                end as x_{{ feature.column }},
            {%- else %}
                {%- do coded.append(feature.column) %}
                coalesce({{ feature.column }}_levels.code, 0) as c_{{ feature.column }},
            {%- endif %}
        {%- endfor %}
        input_rows.*
    from {{ relation }} as input_rows
    {%- for column in coded %}
        left join (select level, code from ({{ encodings }}) as encodings where column_name = '{{ column }}') as {{ column }}_levels
            on input_rows.{{ column }} = {{ column }}_levels.level
    {%- endfor %}
{% endmacro %}


{# A code that was saved as a number has lost the zeros that the model's level starts with. #}
{% macro with_leading_zeros(column, levels) -%}
    {%- set padded = levels | selectattr('is_padded') | list -%}
    {%- if padded -%}
        case {{ column }}{% for level in padded %} when '{{ level.level | int(base=10) }}' then '{{ level.level }}'{% endfor %} else {{ column }} end
    {%- else -%}
        {{ column }}
    {%- endif -%}
{%- endmacro %}
