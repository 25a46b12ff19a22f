{# dbt-spark drops a Parquet table before it builds the new one. This builds first, so a failure loses nothing. #}
{% materialization table, adapter='upliftspark', supported_languages=['sql', 'python'] %}
    {% set target_relation = this.incorporate(type='table') %}
    {% set draft = make_intermediate_relation(target_relation) %}
    {% set backup = make_backup_relation(target_relation, 'table') %}
    {% set existing = load_cached_relation(this) %}

    {{ run_hooks(pre_hooks) }}
    {% do drop_relation_if_exists(load_cached_relation(draft)) %}
    {% call statement('main', language=model['language']) -%}
        {% if model['language'] == 'python' -%}
{{ compiled_code }}
model(dbtObj(spark.table), spark).write.format("{{ config.get('file_format', 'parquet') }}").saveAsTable("{{ draft }}")
        {%- else -%}
            {{ create_table_as(false, draft, compiled_code) }}
        {%- endif %}
    {%- endcall %}

    {% if existing is not none and existing.is_view %}
        {% do adapter.drop_relation(existing) %}
    {% elif existing is not none %}
        {% do drop_relation_if_exists(load_cached_relation(backup)) %}
        {% do adapter.rename_relation(existing, backup) %}
    {% endif %}
    {% do adapter.rename_relation(draft, target_relation) %}
    {% do adapter.drop_relation(backup) %}

    {% do apply_grants(target_relation, config.get('grants'), should_revoke(existing, full_refresh_mode=true)) %}
    {% do persist_docs(target_relation, model) %}
    {{ run_hooks(post_hooks) }}
    {{ return({'relations': [target_relation]}) }}
{% endmaterialization %}


{# With no format, dbt-spark would create Hive text tables. #}
{% macro upliftspark__file_format_clause() %}
    using {{ config.get('file_format', 'parquet') }}
{% endmacro %}
