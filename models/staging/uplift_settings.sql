{% set settings = uplift.validate_settings() %}
{% set cache = adapter.config.project_target_path ~ '/uplift_inputs/' ~ this.schema %}

{% if settings.model and uplift.is_building() %}
    {# A text file is read by the roles of its columns, which the stored model knows. #}
    {% set stored = uplift.plan_from_stored_model(settings) %}
    {% do settings.update(stored.settings.items() | rejectattr(0, 'in', uplift.given_settings()) | list) %}
    {% do settings.update(features=stored.features | map(attribute='name') | list) %}
{% endif %}

select
    {{ uplift.literal(tojson(dict(settings, files=uplift.input_files(settings)))) }} as settings,
    {{ uplift.literal(cache) }} as cache_folder,
    {{ uplift.literal(uplift.versions().package) }} as package_version
