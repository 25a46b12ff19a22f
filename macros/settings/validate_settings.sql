{# Refuses unknown, missing and malformed settings, all at once. Returns the settings. #}
{% macro validate_settings() %}
    {% set settings = uplift.settings() %}
    {% set specs = uplift.setting_specs() %}
    {% set problems = [] %}

    {% for name, value in uplift.given_settings().items() %}
        {% if name not in specs %}
            {% do problems.append('uplift_' ~ name ~ ' is not a setting. Did you mean uplift_' ~ uplift.nearest(name, specs) ~ '?') %}
        {% elif uplift.expected_form(specs[name][0], value) %}
            {% do problems.append('uplift_' ~ name ~ ' is ' ~ tojson(value, value | string) ~ ', but must be ' ~ uplift.expected_form(specs[name][0], value) ~ '.') %}
        {% endif %}
    {% endfor %}

    {% if uplift.is_training() %}
        {% for name, meaning in {
            'history': 'the past campaign: a model name, [source, table] or a file',
            'treatment': 'the column that says who got which offer',
            'outcome': 'the column that holds the conversion or amount',
        }.items() if not settings[name] %}
            {% do problems.append('uplift_' ~ name ~ ' is missing. Set it to ' ~ meaning ~ '.') %}
        {% endfor %}
    {% elif not (settings.clients or settings.history) %}
        {% do problems.append('uplift_clients is missing. Set it to the clients that the stored model should score.') %}
    {% endif %}

    {% set baselines = ['s', 't', 'x', 'r', 'dr', 'ipc'] %}
    {% for name, values, choices in [
        ('learner', [settings.learner], ['auto'] + baselines),
        ('baselines', settings.baselines if settings.baselines is sequence else [], baselines),
        ('demo_assignment', [settings.demo_assignment], ['targeted', 'randomised']),
    ] %}
        {% for value in values if value not in choices %}
            {% do problems.append('uplift_' ~ name ~ ' has "' ~ value ~ '", which is not one of: ' ~ choices | join(', ') ~ '.') %}
        {% endfor %}
    {% endfor %}

    {% if settings.schema and not model.config.schema %}
        {% do problems.append(
            'dbt does not pass uplift_schema to a package. Give it in --vars, and add this to your dbt_project.yml:\n'
            ~ '    models: {uplift: {+schema: "{' ~ "{ var('uplift_schema', none) }" ~ '}"}}'
        ) %}
    {% endif %}
    {% if flags.EMPTY %}
        {% do problems.append('--empty leaves nothing to learn from. Add --exclude package:uplift.') %}
    {% endif %}

    {% do uplift.refuse(problems) %}
    {% do return(settings) %}
{% endmacro %}


{# What a value of this form should be, in words, or nothing if it is fine. #}
{% macro expected_form(form, value) %}
    {% set is_text = value is string and value | trim != '' %}
    {% set is_list = value is sequence and value is not string and value is not mapping %}
    {% set is_number = value is number and value is not boolean and 0 <= value < 1e300 %}

    {% if form.endswith(' by offer') and value is mapping %}
        {% for item in value.values() if uplift.expected_form(form.split()[0], item) %}
            {% do return(uplift.expected_form(form.split()[0], item) ~ ' for each offer') %}
        {% endfor %}
        {% do return(none) %}
    {% endif %}

    {% set is_fine, expected = {
        'input': (is_text or (is_list and value | length == 2), 'a model name, [source, table] or a path'),
        'name': (is_text, 'a name (put quotes around one that YAML reads as a number or as yes or no)'),
        'names': (is_text or (is_list and value | reject('string') | list == []), 'a list of names (put quotes around any that YAML reads as a number or as yes or no)'),
        'label': (not is_list and value is not mapping and value != '', 'one label'),
        'orders': (value is mapping and value.values() | select('sequence') | reject('string') | list | length == value | length, 'a map such as {size: [small, medium, large]}'),
        'amount': (is_text or is_number, 'a column or a number of 0 or more'),
        'number': (is_number, 'a number of 0 or more'),
        'count': (is_number and value == value | int, 'a whole number of 0 or more'),
        'share': (is_number and value < 1, 'a share from 0 to below 1, such as 0.1'),
        'flag': (value is boolean, 'true or false'),
    }[form.split()[0]] %}
    {% do return(none if is_fine else expected) %}
{% endmacro %}
