{# Steps of nearly equal priority share a cell, so that a running total needs no window over all clients. #}
{% macro cell_of(priority) -%}
    floor(asinh({{ priority }} * 1e9) * 1000)
{%- endmacro %}


{# From the best cell of `steps` down: what is spent, and how many steps are taken, before and through each. #}
{% macro running_total(steps, cell='cell', order='cell desc') %}
    select
        {{ cell }},
        sum(sum(step_cost)) over (order by {{ order }}) - sum(step_cost) as spent_before,
        sum(sum(step_cost)) over (order by {{ order }}) as spent,
        sum(count(*)) over (order by {{ order }}) - count(*) as taken_before,
        sum(count(*)) over (order by {{ order }}) as taken
    from {{ steps }}
    group by {{ cell }}
{% endmacro %}
