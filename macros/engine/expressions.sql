{# Small SQL expressions that read the same on every engine. #}

{# Both engines read 0.1 as a decimal, and 1e-1 as a double. #}
{% macro number(value) %}
    {% set text = value | float | string %}
    {% do return(text if 'e' in text else text ~ 'e0') %}
{% endmacro %}


{# For `in (...)`. #}
{% macro literals(texts) -%}
    {% for text in texts or [none] %}{{ uplift.literal(text) }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}


{# Uniform on (0, 1), and fixed by the id and the salt. #}
{% macro draw(id, salt) -%}
    (({{ uplift.stable_hash('concat(' ~ uplift.literal(salt ~ ':') ~ ', cast(' ~ id ~ ' as string))') }} + 5e-1) / 4294967296e0)
{%- endmacro %}


{# A draw for each cluster of `clients`, evenly spaced from a random start: each chance is exact, and a few cannot all miss an arm. #}
{% macro even_draws(clients, name, salt) %}
    select
        unit_id,
        (row_number() over (order by {{ uplift.draw('unit_id', salt) }}, unit_id) - {{ uplift.draw('0', 'start:' ~ salt) }}) / count(*) over () as {{ name }}
    from {{ clients }} as clients
    group by unit_id
{% endmacro %}


{# Uniform on (0, 1), and fixed by the id on one engine. #}
{% macro quick_draw(id) -%}
    ({{ uplift.quick_hash(id) }} / 9223372036854775808e0)
{%- endmacro %}


{# A number of days, on the scale of times: microseconds. #}
{% macro days(count) -%}
    ({{ count }} * 86400000000)
{%- endmacro %}


{% macro day_of(time) -%}
    cast(floor({{ time }} / 86400000000e0) as int)
{%- endmacro %}


{# Rows as a query, with `columns` mapping each name to its type. No rows give an empty table. #}
{% macro inline_rows(columns, rows) -%}
    select {% for name, type in columns.items() %}cast(c{{ loop.index }} as {{ type }}) as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    from (
        values
        {%- for row in rows or [[none] * columns | length] %}
            ({% for value in row %}{{ uplift.literal(value) }}{{ ', ' if not loop.last }}{% endfor %}){{ ',' if not loop.last }}
        {%- endfor %}
    ) as given ({% for name in columns %}c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %})
    {{ 'where false' if not rows }}
{%- endmacro %}


{# A number as people write it, or if `is_date`, the day that many days after 1970. #}
{% macro readable(value, is_date) -%}
    case
        when {{ is_date }} then cast(cast('1970-01-01' as date) + try_cast(floor({{ value }}) as int) as string)
        when abs({{ value }}) >= 1e15 or abs({{ value }}) between 1e-300 and 1e-3 then cast(try_cast({{ value }} as float) as string)
        when {{ value }} = floor({{ value }}) or abs({{ value }}) >= 100 then cast(cast(round({{ value }}) as bigint) as string)
        else cast(round({{ value }}, 3) as string)
    end
{%- endmacro %}
