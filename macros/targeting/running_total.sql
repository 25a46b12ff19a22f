{# Steps of nearly equal priority share a cell, so that a running total needs no window over all clients. #}
{% macro cell_of(priority) -%}
    floor(sign({{ priority }}) * asinh(abs({{ priority }}) * 1e9) * 1000)
{%- endmacro %}


{# From the best cell of `steps` down, in each `part`: what is spent, and how many steps are taken, before and through each. #}
{% macro running_total(steps, weight=1, cell='cell', order='cell desc', part=none) %}
    {%- set so_far = 'over (' ~ ('partition by ' ~ part ~ ' ' if part else '') ~ 'order by ' ~ order ~ ')' %}
    select
        {{ cell }},
        sum(sum({{ weight }} * step_cost)) {{ so_far }} - sum({{ weight }} * step_cost) as spent_before,
        sum(sum({{ weight }} * step_cost)) {{ so_far }} as spent,
        sum(sum({{ weight }})) {{ so_far }} - sum({{ weight }}) as taken_before,
        sum(sum({{ weight }})) {{ so_far }} as taken
    from {{ steps }}
    group by {{ cell }}
{% endmacro %}


{# What is left of the only cap of a kind. With none, a number that no total reaches. #}
{% macro cap(caps, kind) %}{% do return(uplift.number(caps.limits[kind][0][2] if caps.limits[kind] else 1e200)) %}{% endmacro %}
