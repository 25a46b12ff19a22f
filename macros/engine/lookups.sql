{# A query's rows as dicts, or none at all while dbt parses. #}
{% macro rows(sql) %}
    {% set found = [] %}
    {% for row in (run_query(sql) if execute else []) %}
        {% do found.append(row.dict()) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# False on a fresh warehouse, where `dbt compile` and `dbt docs generate` must still work. #}
{% macro is_built(relation) %}
    {% do return(execute and load_cached_relation(relation) is not none) %}
{% endmacro %}


{# A table as an earlier run left it, or none. A `ref` to it would make the graph a cycle. #}
{% macro from_earlier_run(name) %}
    {% do return(load_cached_relation(this.incorporate(path={'identifier': name})) if execute else none) %}
{% endmacro %}
