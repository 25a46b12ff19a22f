{# False on a fresh warehouse, where `dbt compile` and `dbt docs generate` must still work. #}
{% macro is_built(relation) %}
    {% do return(execute and load_cached_relation(relation) is not none) %}
{% endmacro %}


{# Where `ref` would find one of the package's models, but with no edge, which could close a cycle. #}
{% macro relation_of(name, is_built_by_then=false) %}
    {% set node = graph.nodes['model.uplift.' ~ name] %}
    {% set own = api.Relation.create(node.database, node.schema, node.alias) %}
    {% set other = node.defer_relation %}
    {% set is_selected = node.unique_id in selected_resources %}
    {% if not other or (is_selected and is_built_by_then) or (uplift.is_built(own) and (is_selected or not flags.FAVOR_STATE)) %}
        {% do return(own) %}
    {% endif %}
    {% do return(api.Relation.create(other.database, other.schema, other.alias)) %}
{% endmacro %}


{# The package's models, as the library's `Node`. #}
{% macro nodes() %}
    {% set nodes = {} %}
    {% for node in graph.nodes.values() if node.package_name == 'uplift' and node.resource_type == 'model' %}
        {% set columns = {} %}
        {% for name, column in node.columns.items() if node.access == 'public' and not column.config.meta.unpublished %}
            {% do columns.update({name: column.description | trim}) %}
        {% endfor %}
        {% set stored = uplift.relation_of(node.name) if node.config.meta.is_kept else none %}
        {% do nodes.update({node.name: {
            'relation': uplift.relation_of(node.name, is_built_by_then=true) | string,
            'stored': stored | string if stored and uplift.is_built(stored) else none,
            'description': node.description | trim,
            'published': columns,
        }}) %}
    {% endfor %}
    {% do return(nodes) %}
{% endmacro %}


{# A host's config wins over the package's. A model can be a table, unless that would drop its rows first. #}
{% macro config_problems() %}
    {% set is_rebuilt_in_place = target.type == 'duckdb' and not adapter.catalog_supports_rename(this) %}
    {% for node in graph.nodes.values() if node.package_name == 'uplift' and node.resource_type == 'model' %}
        {% set own, given = node.config.meta.materialized or 'table', node.config.materialized %}
        {% if given != own and (given != 'table' or (is_rebuilt_in_place and node.config.meta.is_kept)) %}
            {% do return([
                'Your project makes ' ~ node.name ~ ' materialized: ' ~ given ~ ', which could lose or mix data.'
                ~ ' Move that config under the name of your own project'
                ~ ('.' if is_rebuilt_in_place else ', or add this to your dbt_project.yml:\n    models: {uplift: {+materialized: table}}')
            ]) %}
        {% endif %}
    {% endfor %}
    {% do return([]) %}
{% endmacro %}
