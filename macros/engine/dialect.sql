{# The SQL that differs between engines. The default is DuckDB's. #}

{% macro literal(text) %}
    {% do return('cast(null as string)' if text is none else adapter.dispatch('literal', 'uplift')(text | string)) %}
{% endmacro %}

{% macro default__literal(text) %}{% do return("'" ~ text.replace("'", "''") ~ "'") %}{% endmacro %}

{% macro spark__literal(text) %}{% do return("'" ~ text.replace('\\', '\\\\').replace("'", "\\'").replace('$', '\\u0024') ~ "'") %}{% endmacro %}


{% macro identifier(name) %}{% do return(adapter.dispatch('identifier', 'uplift')(name)) %}{% endmacro %}

{% macro default__identifier(name) %}{% do return('"' ~ name.replace('"', '""') ~ '"') %}{% endmacro %}

{% macro spark__identifier(name) %}{% do return('`' ~ name.replace('`', '``') ~ '`') %}{% endmacro %}


{# A whole number below 2^32 that is the same on every engine. #}
{% macro stable_hash(text) %}{% do return(adapter.dispatch('stable_hash', 'uplift')(text)) %}{% endmacro %}

{% macro default__stable_hash(text) -%} cast('0x' || substr(md5({{ text }}), 1, 8) as bigint) {%- endmacro %}

{% macro spark__stable_hash(text) -%} cast(conv(substr(md5({{ text }}), 1, 8), 16, 10) as bigint) {%- endmacro %}


{# A whole number below 2^63, many times faster than `stable_hash`, but each engine has its own. #}
{% macro quick_hash(value) %}{% do return(adapter.dispatch('quick_hash', 'uplift')(value)) %}{% endmacro %}

{% macro default__quick_hash(value) -%} cast(hash({{ value }}) >> 1 as bigint) {%- endmacro %}

{% macro spark__quick_hash(value) -%} shiftrightunsigned(xxhash64({{ value }}), 1) {%- endmacro %}


{% macro epoch_days(moment) %}{% do return(adapter.dispatch('epoch_days', 'uplift')(moment)) %}{% endmacro %}

{% macro default__epoch_days(moment) -%} epoch({{ moment }}) / 86400e0 {%- endmacro %}

{% macro spark__epoch_days(moment) -%} unix_micros(cast({{ moment }} as timestamp)) / 86400e6 {%- endmacro %}


{% macro parquet_rows(path, numbered) %}{% do return(adapter.dispatch('parquet_rows', 'uplift')(uplift.literal(path), path, numbered)) %}{% endmacro %}

{% macro default__parquet_rows(quoted, path, numbered) -%}
    select * {{ ', file_row_number + 1 as uplift_row_number' if numbered }} from read_parquet({{ quoted }})
{%- endmacro %}

{% macro spark__parquet_rows(quoted, path, numbered) -%}
    select * {{ ', _metadata.row_index + 1 as uplift_row_number' if numbered }} from parquet.{{ uplift.identifier(path) }}
{%- endmacro %}


{# A JSON object from a map of keys to SQL expressions. #}
{% macro json_object(fields) %}
    {% set arguments = [] %}
    {% for key, value in fields.items() %}
        {% do arguments.extend([uplift.literal(key), value]) %}
    {% endfor %}
    {% do return(adapter.dispatch('json_object', 'uplift')(arguments | join(', '))) %}
{% endmacro %}

{% macro default__json_object(arguments) -%} cast(json_object({{ arguments }}) as string) {%- endmacro %}

{% macro spark__json_object(arguments) -%} to_json(named_struct({{ arguments }})) {%- endmacro %}


{% macro json_field(object, key) %}{% do return(adapter.dispatch('json_field', 'uplift')(object, key)) %}{% endmacro %}

{% macro default__json_field(object, key) -%}
    json_extract_string({{ object }}, {{ uplift.literal('/' ~ key.replace('~', '~0').replace('/', '~1')) }})
{%- endmacro %}

{% macro spark__json_field(object, key) -%}
    try_element_at(from_json({{ object }}, 'map<string, string>'), {{ uplift.literal(key) }})
{%- endmacro %}


{% macro replace_table(relation, sql) %}{% do adapter.dispatch('replace_table', 'uplift')(relation, sql) %}{% endmacro %}

{% macro default__replace_table(relation, sql) %}
    {% do run_query('create or replace table ' ~ relation ~ ' as ' ~ sql) %}
{% endmacro %}

{% macro spark__replace_table(relation, sql) %}
    {% do run_query('drop table if exists ' ~ relation) %}
    {% do run_query(create_table_as(false, relation, sql)) %}
{% endmacro %}
