{% set settings = uplift.validate_settings() %}
{% set cache = adapter.config.project_target_path ~ '/uplift_inputs/' ~ this.schema %}

select
    {{ uplift.literal(tojson(dict(settings, files=uplift.input_files(settings)))) }} as settings,
    {{ uplift.literal(cache) }} as cache_folder,
    {{ uplift.literal(uplift.versions().package) }} as package_version
