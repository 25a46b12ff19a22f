{{ config(enabled=uplift.is_training()) }}

{% set plan = uplift.plan() %}
{% set size = [30000, 2000000 // [plan.features | length, 1] | max] | min %}

with sampled as (
    {{ uplift.stratified_sample(ref('uplift_history'), size) }}
)

{{ uplift.feature_values('sampled', 'client_id, period, arm, outcome, converted, weight', plan) }}
