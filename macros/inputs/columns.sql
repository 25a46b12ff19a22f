{# A relation's columns by lower-case name, each with its `name`, `sql` and `kind`. #}
{% macro input_columns(relation) %}
    {% set kinds = {
        'integer': 'u?(tiny|small|big|huge)?int(eger)?$|long',
        'fraction': 'double|float|real|decimal|numeric',
        'boolean': 'bool',
        'date': 'date|timestamp',
        'text': 'varchar|string|text|char|enum|uuid|time|void',
    } %}
    {% set columns = {} %}
    {% for column in adapter.get_columns_in_relation(relation) %}
        {% set found = {'name': column.name, 'sql': uplift.identifier(column.name), 'kind': column.dtype | lower} %}
        {% for kind, pattern in kinds.items() if modules.re.match(pattern, column.dtype | lower) and not column.dtype.endswith(']') %}
            {% do found.update(kind=kind) if loop.first %}
        {% endfor %}
        {% do columns.update({column.name | lower: found}) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# The column that a setting names, in any letter case. A missing one adds to `problems`. #}
{% macro find_column(columns, name, setting, input, problems, kinds=none) %}
    {% set column = columns.get(name | lower) if name else none %}
    {% if name and not column %}
        {% do problems.append(
            'uplift_' ~ setting ~ ' needs the column "' ~ name ~ '", which uplift_' ~ input ~ ' lacks. Did you mean "'
            ~ uplift.nearest(name, columns.values() | map(attribute='name') | reject('eq', 'uplift_row_number')) ~ '"?'
        ) %}
    {% elif column and kinds and column.kind not in kinds %}
        {% do problems.append(
            'uplift_' ~ setting ~ ' needs "' ~ column.name ~ '" to be of type ' ~ kinds | join(' or ')
            ~ ', but in uplift_' ~ input ~ ' it is ' ~ column.kind ~ '. Convert it, or leave it out.'
        ) %}
    {% endif %}
    {% do return(column) %}
{% endmacro %}


{# A number stays a number; a name becomes the column that it names. The checks find unreadable values. #}
{% macro find_amount(columns, amount, setting, input, problems) %}
    {% do return(uplift.find_column(columns, amount, setting, input, problems, ['integer', 'fraction', 'text']) if amount is string else amount) %}
{% endmacro %}


{# The id column, or a file's row number. #}
{% macro find_id(columns, name, input, problems) %}
    {% if not name and 'uplift_row_number' not in columns %}
        {% do problems.append('uplift_id is missing. The rows of a table have no order, so set it to the column of uplift_' ~ input ~ ' that names the client.') %}
    {% endif %}
    {% do return(uplift.find_column(columns, name, 'id', input, problems) if name else columns.get('uplift_row_number')) %}
{% endmacro %}
