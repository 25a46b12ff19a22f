{# The rankings of held-out rows: one for each offer, target and learner. The oracle is learner number -1. #}
{% macro ranking_rows(plan) %}
    {% set names = ['oracle'] + plan.learners + plan.compare | map(attribute='name') | list %}
    {% set rows = [] %}
    {% for offer, send_cost in zip(plan.offers, plan.send_cost) %}
        {% for target in plan.targets %}
            {% for name in names %}
                {% if name != 'ipc' or target == 'profit' or loop.index0 == 1 %}
                    {% do rows.append([rows | length, offer, target, name, loop.index0 - 1, send_cost if target == 'profit' else 0]) %}
                {% endif %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% do return(uplift.inline_rows(
        {'ranking': 'int', 'offer': 'string', 'target': 'string', 'learner': 'string', 'learner_number': 'int', 'send_cost': 'double'},
        rows,
    )) %}
{% endmacro %}
