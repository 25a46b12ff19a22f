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


{# Refuses the run if a check in these tables fails, and leaves the checks in `uplift_checks`. #}
{% macro stop_on_failure(check_tables) %}
    {% if uplift.is_building() %}
        {% set checks %}
            {% for table in check_tables %}
                select check_name, subject, status, detail, cast(null as string) as model_id from {{ table }}
                {{ 'union all' if not loop.last }}
            {% endfor %}
        {% endset %}
        {% set failures = uplift.rows("select detail from (" ~ checks ~ ") as checks where status = 'fail' order by check_name, subject") %}
        {% if failures %}
            {% do uplift.replace_table(this.incorporate(path={'identifier': 'uplift_checks'}), checks) %}
            {% do uplift.refuse(failures | map(attribute='detail') | list) %}
        {% endif %}
    {% endif %}
{% endmacro %}
