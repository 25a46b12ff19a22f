{#
    DuckDB spills rows to disk, but not the buffers that each thread holds for each column. So for wide
    data it reads Parquet a page at a time and, if need be, on fewer threads, for the rest of this run.
#}
{% macro fit_to_memory(plan) %}
    {% if target.type == 'duckdb' and uplift.is_building() %}
        {% set duckdb = uplift.rows(
            "select current_setting('threads') as threads, parse_formatted_bytes(current_setting('memory_limit')) / 1e6 as megabytes"
        )[0] %}
        {% set megabytes_per_column = duckdb.megabytes | float / [plan.features | length, 1] | max %}
        {% set for_row_group, for_page = 16, 1.5 %}
        {% if megabytes_per_column < for_row_group * duckdb.threads | int %}
            {% do run_query('set global disable_parquet_prefetching = true') %}
        {% endif %}
        {% if megabytes_per_column < for_page * duckdb.threads | int %}
            {% do run_query('set global threads = ' ~ [(megabytes_per_column // for_page) | int, 1] | max) %}
        {% endif %}
    {% endif %}
{% endmacro %}
