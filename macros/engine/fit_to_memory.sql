{#
    DuckDB spills rows to disk, but not the buffers that each thread holds. So on many cores or wide data
    it uses fewer threads, and reads Parquet a page at a time, for the rest of this run.
#}
{% macro fit_to_memory(plan, for_column=1.5) %}
    {% if target.type == 'duckdb' and uplift.is_building() %}
        {% set duckdb = uplift.rows(
            "select current_setting('threads') as threads, parse_formatted_bytes(current_setting('memory_limit')) / 1e6 as megabytes"
        )[0] %}
        {% set threads, megabytes, columns = duckdb.threads | int, duckdb.megabytes | float, plan.features | length %}
        {# Like `for_column`, in megabytes for one thread: any query, and a column's row group. #}
        {% set for_query, for_row_group = 120, 16 %}
        {% set affordable = [megabytes // [for_query, for_column * columns] | max, 1] | max | int %}
        {% if affordable < threads %}
            {% do run_query('set global threads = ' ~ affordable) %}
        {% endif %}
        {% if megabytes < for_row_group * columns * threads %}
            {% do run_query('set global disable_parquet_prefetching = true; set global read_ahead_depth = 0') %}
        {% endif %}
    {% endif %}
{% endmacro %}
