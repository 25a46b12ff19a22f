{#
    The user's `uplift_` vars, without the prefix. They are read raw, as `var()` would run a label
    such as "{{ vip }}" as Jinja. Only a call to `env_var` or `var` is rendered.
#}
{% macro given_settings() %}
    {% set project = adapter.config.vars.to_dict() %}
    {% set given = {} %}
    {% for scope in [project, project.get('uplift') or {}, adapter.config.cli_vars] %}
        {% for name, value in scope.items() if name.startswith('uplift_') and name != adapter.config.project_name %}
            {# YAML reads a campaign named 2026-03-01 as a date. #}
            {% set value = value | string if value.isoformat is defined else value %}
            {% do given.update({name[7:]: render(value) if value is string and 'var(' in value else value}) %}
        {% endfor %}
    {% endfor %}
    {% do return(dict(given.items() | rejectattr(1, 'none') | list)) %}
{% endmacro %}


{# Every setting, with defaults filled in. `validate_settings` checks them. #}
{% macro settings() %}
    {% set given = uplift.given_settings() %}
    {% set settings = {} %}
    {% for name, spec in uplift.setting_specs().items() %}
        {% set value = given.get(name, spec[1]) %}
        {% do settings.update({name: [value] if spec[0] == 'names' and value is string and (name, value) != ('features', 'all') else value}) %}
    {% endfor %}

    {% set brings_data = settings.history or settings.treatment or settings.outcome or (settings.model and settings.clients) %}
    {% do settings.update(demo=not brings_data and (settings.demo or adapter.config.project_name == 'uplift')) %}
    {% if settings.demo %}
        {% do settings.update(uplift.demo_settings().items() | rejectattr(0, 'in', given) | list) %}
    {% endif %}
    {% do return(settings) %}
{% endmacro %}


{% macro is_training() %}
    {% do return(not var('uplift_model', none)) %}
{% endmacro %}
