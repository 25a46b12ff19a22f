{% set plan = uplift.plan() %}
{% set settings = uplift.targeting_settings(plan) %}
{% for name in ['uplift_assignments', 'uplift_audience_profile', 'uplift_policies', 'uplift_power', 'uplift_readout'] %}
-- depends_on: {{ ref(name) }}
{% endfor %}

select {{ uplift.literal(tojson({
    'folder': settings.output,
    'warehouse': target.path or none,
    'use_case': model.config.schema or none,
    'schema': this.include(identifier=false) | string,
    'tables': uplift.public_tables(),
    'parquet': settings.parquet,
    'campaign': none if settings.campaign is none else settings.campaign | string,
    'budget': settings.budget,
    'max_clients': settings.max_clients,
    'holdout': settings.holdout,
    'outcome': plan.outcome.name,
    'is_conversion': plan.is_conversion or false,
    'offers': plan.offers,
    'targets': plan.targets,
}) if execute else '') }} as publication
