{# Steps of nearly equal priority share a cell, so that a running total needs no window over all clients. #}
{% macro cell_of(priority) -%}
    floor(asinh({{ priority }} * 1e9) * 1000)
{%- endmacro %}


{# From the best cell of `steps` down: what is spent, and how many steps are taken, before and through each. #}
{% macro running_total(steps, weight=1, cell='cell', order='cell desc') %}
    select
        {{ cell }},
        sum(sum({{ weight }} * step_cost)) over (order by {{ order }}) - sum({{ weight }} * step_cost) as spent_before,
        sum(sum({{ weight }} * step_cost)) over (order by {{ order }}) as spent,
        sum(sum({{ weight }})) over (order by {{ order }}) - sum({{ weight }}) as taken_before,
        sum(sum({{ weight }})) over (order by {{ order }}) as taken
    from {{ steps }}
    group by {{ cell }}
{% endmacro %}


{# With no cap, a number that no total reaches. #}
{% macro cap(value) %}{% do return(uplift.number(1e200 if value is none else value)) %}{% endmacro %}
