{% macro is_path(input) %}
    {% do return(input is string and modules.re.search('[./\\\\]', input) is not none) %}
{% endmacro %}


{# A query for the user's `history`, `clients` or `results`, whichever form the setting takes. #}
{% macro input_rows(name) %}
    {% set settings = uplift.settings() %}
    {# The first input to be read reports every file's problem, and the others wait for it. #}
    {% set first = 'history' if uplift.is_training() else 'clients' %}
    {% if name != first %}
        -- depends_on: {{ ref('uplift_raw_' ~ first) }}
    {% endif %}

    {% set name = name if settings[name] else 'history' %}
    {% set input = settings[name] %}
    {% set files = ref('uplift_files') %}
    {% set loaded = uplift.rows('select * from ' ~ files) if uplift.is_built(files) else [] %}
    {% do uplift.refuse(loaded | map(attribute='problem') | select | list) %}

    {% if uplift.is_path(input) %}
        {% set file = loaded | selectattr('input', 'eq', name) | first | default({'path': input}) %}
        {{ uplift.parquet_rows(file.path or input, file.is_one_file) }}
    {% elif input is string %}
        select * from {{ ref('uplift' if input.startswith('uplift_demo_') and settings.demo else adapter.config.project_name, input) }}
    {% elif input is sequence and input is not mapping and input | length == 2 %}
        select * from {{ source(input[0], input[1]) }}
    {% else %}
        select 1 as not_set
    {% endif %}
{% endmacro %}


{# The inputs that this run reads and that are files, by name. #}
{% macro input_files(settings) %}
    {% set names = ['clients', 'results'] + (['history'] if uplift.is_training() or not settings.clients else []) %}
    {% set files = {} %}
    {% for name in names if uplift.is_path(settings[name]) %}
        {% do files.update({name: settings[name]}) %}
    {% endfor %}
    {% do return(files) %}
{% endmacro %}
