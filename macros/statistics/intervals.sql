{% macro z_95() %}1.959963984540054e0{% endmacro %}


{# 1.96 for a 95% interval, plus 0.84 for an 80% chance that it clears zero. #}
{% macro z_for_power() %}28016e-4{% endmacro %}


{#
    Sums each of `sums` (a map of names to expressions) within `unit_key`, so that a cluster, or a
    client who recurs, counts as one observation. Otherwise the rows are already those sums.
#}
{% macro per_unit(relation, keys, sums, recurs=none) %}
    {%- set recurs = uplift.plan().recipe.clients_recur if recurs is none else recurs %}
    select
        {{ keys ~ ',' if keys }}
        {%- for name, value in sums.items() %}
            {{ 'sum' if recurs }}(cast({{ value }} as double)) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ relation }}
    {% if recurs %}group by {{ keys ~ ',' if keys }} unit_key{% endif %}
{% endmacro %}


{# Aggregates over independent units, each with a `total` over its `size` rows. #}
{% macro mean(total, size) -%}
    (sum({{ total }}) / nullif(sum({{ size }}), 0))
{%- endmacro %}


{# Student's 97.5% point over the normal's, by the Cornish-Fisher series: within 1% from 2 degrees of freedom. #}
{% macro widening(degrees) -%}
    (1 + 1.2104 / {{ degrees }} + 1.4401 / power({{ degrees }}, 2) + 1.304 / power({{ degrees }}, 3) + 0.811 / power({{ degrees }}, 4))
{%- endmacro %}


{# With `degrees` of freedom, as clusters leave, it is widened so that 1.96 of them give Student's interval. #}
{% macro standard_error(total, size, degrees=none) -%}
    {{ uplift.widening('least(%s, greatest(count(*) - 1e0, 1))' % uplift.number(degrees)) ~ ' * ' if degrees }}
    {%- set mean = uplift.mean(total, size) %}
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


{#
    Each outer fold's rows also train the other folds' models, so the folds' errors go together. In the
    worst case that doubles the variance of what those models chose. The coverage benchmark checks this allowance.
#}
{% macro fold_allowance(recipe) -%}
    {{ '125e-2' if recipe.judges_every_row else '1e0' }}
{%- endmacro %}


{% macro heldout_error(total, size, recipe) -%}
    {{ uplift.fold_allowance(recipe) }} * {{ uplift.standard_error(total, size, recipe.degrees_of_freedom) }}
{%- endmacro %}
