{# The built models that are marked `access: public`, with their descriptions and those of their columns. #}
{% macro public_tables() %}
    {% set tables = {} %}
    {% for node in (graph.nodes.values() if execute else []) if node.package_name == 'uplift' and node.access == 'public' %}
        {% set columns = {} %}
        {% for name, column in node.columns.items() if not column.config.meta.get('unpublished') %}
            {% do columns.update({name: column.description | trim}) %}
        {% endfor %}
        {% do tables.update({node.name: {'description': node.description | trim, 'columns': columns}}) %}
    {% endfor %}
    {% do return(tables) %}
{% endmacro %}
