{% macro z_95() %}1.959963984540054e0{% endmacro %}


{#
    Sums each of `sums` (a map of names to expressions) within `unit_key`, so that a client who recurs
    counts as one observation. Where none recurs the rows are already those sums.
#}
{% macro per_unit(relation, keys, sums) %}
    {%- set recurs = uplift.plan().recipe.clients_recur %}
    select
        {{ keys }},
        {%- for name, value in sums.items() %}
            {{ 'sum' if recurs }}(cast({{ value }} as double)) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ relation }}
    {% if recurs %}group by {{ keys }}, unit_key{% endif %}
{% endmacro %}


{# Aggregates over independent units, each with a `total` over its `size` rows. #}
{% macro mean(total, size) -%}
    (sum({{ total }}) / nullif(sum({{ size }}), 0))
{%- endmacro %}


{% macro standard_error(total, size) -%}
    {%- set mean = uplift.mean(total, size) -%}
    (sqrt(greatest(
        0e0,
        sum({{ total }} * {{ total }}) - 2 * {{ mean }} * sum({{ total }} * {{ size }}) + power({{ mean }}, 2) * sum({{ size }} * {{ size }})
    ) * count(*) / nullif(count(*) - 1, 0)) / nullif(sum({{ size }}), 0))
{%- endmacro %}


{# The two ends of a 95% interval, as the columns `<prefix>low` and `<prefix>high`. #}
{% macro interval(estimate, standard_error, prefix='') -%}
    {{ estimate }} - {{ uplift.z_95() }} * {{ standard_error }} as {{ prefix }}low,
    {{ estimate }} + {{ uplift.z_95() }} * {{ standard_error }} as {{ prefix }}high
{%- endmacro %}


{# The part of the stretch from `start` to `end` that lies before `cut`: ties are taken pro rata. #}
{% macro part_before(cut, start, end) -%}
    case when {{ cut }} >= {{ end }} then 1e0 when {{ cut }} <= {{ start }} then 0e0 else ({{ cut }} - {{ start }}) / (({{ end }} - {{ start }}) * 1e0) end
{%- endmacro %}
