{# The candidate that shares most letters and letter pairs with the name, for "Did you mean ...?". #}
{% macro nearest(name, candidates) %}
    {% set text = name | string | lower %}
    {% set ranked = [] %}
    {% for candidate in candidates %}
        {% set other = candidate | lower %}
        {% set shared = text | select('in', other) | list + zip(text, text[1:]) | map('join') | select('in', other) | list %}
        {% do ranked.append((shared | length / (text | length + other | length), candidate)) %}
    {% endfor %}
    {% do return((ranked | max)[1] if ranked else none) %}
{% endmacro %}
