{#
    A table that is only ever added to. Unlike `incremental`, it heeds no `full_refresh`, `unique_key`
    or strategy that a host may set, and it writes its rows once. Its columns are those of its yml.
#}
{% materialization uplift_kept, default %}
    {% set table = this.incorporate(type='table') %}
    {% set is_new = load_cached_relation(this) is none %}

    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {% for sql in ([uplift.create_empty(table, model.columns)] if is_new else uplift.migrations(table, model.columns)) %}
        {% call statement() %}{{ sql }}{% endcall %}
    {% endfor %}
    {% call statement('main') %}
        insert into {{ table }} ({{ model.columns | join(', ') }})
        select {{ model.columns | join(', ') }} from ({{ compiled_code }}
        ) as new_rows
    {% endcall %}
    {% do apply_grants(table, config.get('grants'), should_revoke=not is_new) %}
    {% do persist_docs(table, model) %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do adapter.commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}


{# Columns were added since. And times were once local ones: DuckDB reads them in this machine's zone, as it wrote them. #}
{% macro migrations(table, columns) %}
    {% set statements, stored = [], adapter.get_columns_in_relation(table) %}
    {% for column in stored if column.dtype == 'TIMESTAMP' and column.name in columns %}
        {% do statements.append('alter table ' ~ table ~ ' alter ' ~ column.name ~ ' type ' ~ columns[column.name].data_type) %}
    {% endfor %}
    {% for name, column in columns.items() if name not in stored | map(attribute='name') %}
        {% do statements.append('alter table ' ~ table ~ ' add column ' ~ name ~ ' ' ~ column.data_type) %}
    {% endfor %}
    {% do return(statements) %}
{% endmacro %}


{#
    The body of a kept model: the caller's new rows, if it has any. The stored ones come along where
    the table is built anew, by a host's `materialized: table` or from the one that `--defer` names.
#}
{% macro with_stored_rows(has_new_rows=true, stored_where='true') %}
    {%- set stored = uplift.relation_of(model.name) if execute else none %}
    {%- if execute %}
        {%- do uplift.refuse(uplift.config_problems() + uplift.empty_problems()) %}
    {%- endif %}
    {{ uplift.no_rows(model.columns) }}
    {%- if has_new_rows %}
        union all
        select {{ model.columns | join(', ') or '*' }} from ({{ caller() }}) as new_rows
    {%- endif %}
    {%- if uplift.is_built(stored) and (config.get('materialized') == 'table' or not uplift.is_built(this)) %}
        union all
        select {{ model.columns | join(', ') }} from {{ uplift.stored_rows(model.name) }} as stored where {{ stored_where }}
    {%- endif %}
{% endmacro %}


{% macro no_rows(columns) -%}
    select {% for name, column in columns.items() %}cast(null as {{ column.data_type }}) as {{ name }}{{ ', ' if not loop.last }}{% else %}1{% endfor %}
    where false
{%- endmacro %}


{% macro empty_problems() %}
    {% do return(['--empty leaves nothing to learn from. Add --exclude package:uplift.'] if flags.EMPTY else []) %}
{% endmacro %}


{# A kept table as earlier runs left it, with today's columns, to select from. A `ref` would close a cycle. #}
{% macro stored_rows(name) %}
    {% if not execute %}
        {% do return(name) %}
    {% endif %}
    {% set relation = uplift.relation_of(name) %}
    {% set columns = graph.nodes['model.uplift.' ~ name].columns %}
    {% if not uplift.is_built(relation) %}
        {% do return('(' ~ uplift.no_rows(columns) ~ ')') %}
    {% endif %}
    {% set present, selected = adapter.get_columns_in_relation(relation) | map(attribute='name') | list, [] %}
    {% for name, column in columns.items() %}
        {% do selected.append(name if name in present else 'cast(null as %s) as %s' % (column.data_type, name)) %}
    {% endfor %}
    {% do return(relation if selected == columns | list else '(select %s from %s)' % (selected | join(', '), relation)) %}
{% endmacro %}


{# For a user's model of the results: the campaigns that earlier runs froze. #}
{% macro frozen_assignments() %}
    {% do return(uplift.stored_rows('uplift_assignments')) %}
{% endmacro %}
