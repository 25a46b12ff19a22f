{# The statements that differ between engines. Only hooks and the kept tables run them. #}

{% macro create_empty(table, columns) %}
    {%- set compresses = target.type == 'duckdb' and not adapter.is_ducklake(table) %}
    create table {{ table }} (
        {%- for name, column in columns.items() %}
            {{ name }} {{ column.data_type }}{{ ' using compression zstd' if compresses and column.config.meta.is_bulky }}{{ ',' if not loop.last }}
        {%- endfor %}
    ) {{ file_format_clause() ~ location_clause() if target.type != 'duckdb' }}
{% endmacro %}


{# It commits, as a refusal follows. #}
{% macro replace_table(table, sql) %}
    {% call statement() %}drop table if exists {{ table }}{% endcall %}
    {% call statement() %}{{ create_table_as(false, table, sql) }}{% endcall %}
    {% do adapter.commit() %}
{% endmacro %}


{# A pre-hook, which deletes a model's rows. Parquet tables cannot be deleted from, so on Spark the others are copied. #}
{% macro delete_rows_of(active_model) %}
    {% set table, condition = this, 'model_id in (select model_id from ' ~ active_model ~ ')' %}
    {% if not uplift.is_built(table) or not run_query('select 1 from ' ~ table ~ ' where ' ~ condition ~ ' limit 1') %}
        {% do return('') %}
    {% elif target.type == 'duckdb' %}
        {% do return('delete from ' ~ table ~ ' where ' ~ condition) %}
    {% endif %}
    {% set others = make_backup_relation(table, 'table') %}
    {% do uplift.replace_table(others, 'select * from ' ~ table ~ ' where not (' ~ condition ~ ')') %}
    {% do run_query('insert overwrite ' ~ table ~ ' select * from ' ~ others) %}
    {% do return('drop table ' ~ others) %}
{% endmacro %}
