{# What dbt must know while it parses. The library's `planning` resolves the rest. #}

{#
    The user's `uplift_` vars, without the prefix. They are read raw, as `var()` would run a label
    such as "{{ vip }}" as Jinja. Only a call to `env_var` or `var` is rendered.
#}
{% macro given() %}
    {% set project = adapter.config.vars.to_dict() %}
    {% set given = {} %}
    {% for scope in [project, project.get('uplift') or {}, adapter.config.cli_vars] %}
        {% for name, value in scope.items() if name.startswith('uplift_') and name != adapter.config.project_name %}
            {% do given.update({name[7:]: render(value) if value is string and 'var(' in value else value}) %}
        {% endfor %}
    {% endfor %}
    {% do return(dict(given.items() | rejectattr(1, 'none') | list)) %}
{% endmacro %}


{# Only the inputs and the registry ask. `models/training/_training.yml` turns its models off by the same vars. #}
{% macro trains() %}
    {% do return(not var('uplift_model', none) and not uplift.is_first_test()) %}
{% endmacro %}


{% macro is_first_test() %}
    {% set has_past = var('uplift_history', none) or var('uplift_results', none) or var('uplift_model', none) %}
    {% do return(true if var('uplift_offers', none) and var('uplift_clients', none) and not has_past else false) %}
{% endmacro %}


{% macro is_demo() %}
    {% set given = uplift.given() %}
    {% set brings_data = given.history or given.treatment or given.outcome or (given.clients and (given.model or given.offers)) %}
    {% do return(not brings_data and (given.demo is true or given.demo == 'shop' or adapter.config.project_name == 'uplift')) %}
{% endmacro %}


{# The yml files turn models on by the same vars. #}
{% macro has_events() %}
    {% do return(true if var('uplift_events', none) or (var('uplift_demo', none) == 'shop' and not var('uplift_history', none)) else false) %}
{% endmacro %}


{% macro has_results() %}
    {% do return('results' in uplift.given() or uplift.has_events()) %}
{% endmacro %}


{% macro package_version() %}{% do return('0.2.0') %}{% endmacro %}
