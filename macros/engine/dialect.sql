{# The SQL that differs between engines. #}

{% macro by_engine(duckdb, spark) %}{% do return(duckdb if target.type == 'duckdb' else spark) %}{% endmacro %}


{% macro literal(text) %}
    {% if text is none %}
        {% do return('cast(null as string)') %}
    {% elif target.type == 'duckdb' %}
        {% do return("'" ~ (text | string).replace("'", "''") ~ "'") %}
    {% endif %}
    {% do return("'" ~ (text | string).replace('\\', '\\\\').replace("'", "\\'").replace('$', '\\u0024') ~ "'") %}
{% endmacro %}


{# A whole number below 2^32 that is the same on every engine. #}
{% macro stable_hash(text) -%}
    cast({{ uplift.by_engine("'0x' || substr(md5(%s), 1, 8)", 'conv(substr(md5(%s), 1, 8), 16, 10)') % text }} as bigint)
{%- endmacro %}


{# A whole number below 2^63, many times faster than `stable_hash`, but each engine has its own. #}
{% macro quick_hash(values) -%}
    {{ uplift.by_engine('cast(hash(%s) >> 1 as bigint)', 'shiftrightunsigned(xxhash64(%s), 1)') % values }}
{%- endmacro %}


{# Counted from 1, and NULL past the end. #}
{% macro element(list, position) -%}
    {{ uplift.by_engine('%s[%s]', 'try_element_at(%s, %s)') % (list, position) }}
{%- endmacro %}


{# A time, in microseconds since 1970, as a timestamp with no zone. #}
{% macro as_timestamp(time) -%}
    {{ uplift.by_engine('make_timestamp(%s)', "(timestamp_ntz '1970-01-01 00:00:00' + %s * interval '0.000001' second)") % time }}
{%- endmacro %}


{# For a large CTE that is read twice, which DuckDB would otherwise hold in memory. #}
{% macro not_materialized() -%}
    {{ uplift.by_engine('not materialized', '') }}
{%- endmacro %}


{# `fields` maps each key to an expression. #}
{% macro json_object(fields) -%}
    {{ uplift.by_engine('cast(json_object(', 'to_json(named_struct(') }}
        {%- for key, value in fields.items() %}{{ uplift.literal(key) }}, {{ value }}{{ ', ' if not loop.last }}{% endfor -%}
    {{ uplift.by_engine(') as string)', '))') }}
{%- endmacro %}


{# The features of `clients`, by the user's own names, with the cluster if there is one. #}
{% macro features_as_json(plan, also={}) %}
    {% set fields = {'uplift_cluster': 'clients.unit_id'} if plan.clients.has_clusters else dict(also) %}
    {% for feature in plan.recipe.features %}{% do fields.update({feature.name | lower: 'clients.' ~ feature.column}) %}{% endfor %}
    {% do return(uplift.json_object(fields)) %}
{% endmacro %}


{# A number in a JSON object, whose key is an expression. #}
{% macro json_number(object, key) -%}
    {{ uplift.by_engine(
        'from_json(%s, \'"map(varchar, double)"\')[%s]', "try_element_at(from_json(%s, 'map<string, double>'), %s)",
    ) % (object, key) }}
{%- endmacro %}


{% macro json_field(object, key) -%}
    {{ uplift.by_engine(
        'json_extract_string(%s, %s)' % (object, uplift.literal('/' ~ key.replace('~', '~0').replace('/', '~1'))),
        "try_element_at(from_json(%s, 'map<string, string>'), %s)" % (object, uplift.literal(key)),
    ) }}
{%- endmacro %}


{# An aggregate: the rows as a JSON list of lists of text. #}
{% macro json_rows(columns) -%}
    {%- set cells = 'cast(' ~ columns | join(' as string), cast(') ~ ' as string)' -%}
    cast(to_json(array_sort(array_agg({{ uplift.by_engine('list_value', 'array') }}({{ cells }})))) as string)
{%- endmacro %}


{% macro each_json_row(json, path) -%}
    {{ uplift.by_engine(
        "unnest(from_json(json_extract(%s, '%s'), '[[\"varchar\"]]'))",
        "explode(from_json(get_json_object(%s, '%s'), 'array<array<string>>'))",
    ) % (json, path) }}
{%- endmacro %}
