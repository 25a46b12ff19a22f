{#
    The `status` and `detail` columns of a check. `problem` and `all_clear` are sentences in which
    {an SQL expression} stands for its value, so users' text reaches them only as data.
#}
{% macro verdict(severity, condition, problem, all_clear) -%}
    case when {{ condition }} then '{{ severity }}' else 'pass' end as status,
    case when {{ condition }} then {{ uplift.sentence(problem) }} else {{ uplift.sentence(all_clear) }} end as detail
{%- endmacro %}


{% macro sentence(template) %}
    {% set parts = [] %}
    {% for part in modules.re.split('[{}]', template.split() | join(' ')) %}
        {% do parts.append(uplift.literal(part) if loop.index is odd else "coalesce(cast(" ~ part ~ " as string), 'NULL')") %}
    {% endfor %}
    {% do return('concat(' ~ parts | join(', ') ~ ')') %}
{% endmacro %}
