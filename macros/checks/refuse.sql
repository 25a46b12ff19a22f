{# False while dbt only parses, compiles, tests or writes docs: a refusal must not break those. #}
{% macro is_building() %}
    {% do return(execute and flags.WHICH in ('run', 'build', 'retry') and model.resource_type == 'model') %}
{% endmacro %}


{# Stops the run with every problem listed. Unlike a compiler error, this prints no macro stack. #}
{% macro refuse(problems) %}
    {% if problems and uplift.is_building() %}
        {% do exceptions.raise_database_error('dbt-uplift refused this run:\n- ' ~ problems | unique | join('\n- ')) %}
    {% endif %}
{% endmacro %}


{# A post-hook, for a Python model that may refuse. #}
{% macro refuse_own_problems() %}
    {% do uplift.refuse(fromjson(run_query('select problems from ' ~ this)[0][0]) if uplift.is_building() else []) %}
{% endmacro %}


{# A pre-hook. It refuses the run if a check in these tables fails, and leaves the checks in `uplift_checks`. #}
{% macro stop_on_failure(tables) %}
    {% set checks = 'select *, cast(null as string) as model_id from (select * from ' ~ tables | join(' union all select * from ') ~ ') as checks' %}
    {% set failures = run_query(checks ~ " where status = 'fail' order by check_name, subject") if uplift.is_building() else [] %}
    {% if failures %}
        {% set node = graph.nodes['model.uplift.uplift_checks'] %}
        {% do uplift.replace_table(api.Relation.create(node.database, node.schema, node.alias), checks) %}
        {% set restore = uplift.restore_settings(uplift.relation_of('uplift_plan')) %}
        {% do run_query(restore) if restore %}
        {% do uplift.refuse(failures.columns.detail.values()) %}
    {% endif %}
{% endmacro %}
