{#
    The numbers that the learners see, from the features of `relation` and `uplift_encodings`:
    `x_` columns are numbers, and `c_` columns are the level codes of a large category.
#}
{% macro encode(relation, plan) %}
    {%- set table = ref('uplift_encodings') %}
    {%- set encodings = uplift.rows(
        "select column_name, encoding, code, concat('level:', level) as level from " ~ table ~ ' order by code'
    ) if uplift.is_built(table) else [] %}
    {%- set coded = [] %}
    select
        {%- for feature in plan.features %}
            {%- set levels = encodings | selectattr('column_name', 'eq', feature.column) | list %}
            {%- set column = 'input_rows.' ~ feature.column %}
            {%- if not feature.is_text %}
                {{ column }} as x_{{ feature.column }},
            {%- elif not levels %}
                0 as x_{{ feature.column }},
            {%- elif levels[0].encoding == 'one_hot' %}
                {%- for level in levels %}
                    cast({{ column }} = {{ uplift.literal(level.level[6:]) }} as tinyint) as x_{{ feature.column }}_{{ level.code }},
                {%- endfor %}
            {%- elif levels[0].encoding == 'ordinal' %}
                case {{ column }}
                    {%- for level in levels %} when {{ uplift.literal(level.level[6:]) }} then {{ level.code }}{% endfor %}
                end as x_{{ feature.column }},
            {%- else %}
                {%- do coded.append(feature.column) %}
                coalesce({{ feature.column }}_levels.code, 0) as c_{{ feature.column }},
            {%- endif %}
        {%- endfor %}
        input_rows.*
    from {{ relation }} as input_rows
    {%- for column in coded %}
        left join (select level, code from {{ table }} where column_name = '{{ column }}') as {{ column }}_levels
            on input_rows.{{ column }} = {{ column }}_levels.level
    {%- endfor %}
{% endmacro %}
