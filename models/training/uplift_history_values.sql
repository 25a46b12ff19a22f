{% set features = uplift.plan().recipe.features %}
{% set size = [30000, 2000000 // [features | length, 1] | max] | min %}

with sampled as (
    select * from ({{ uplift.with_sample_weights(ref('uplift_history'), size) }}) as history
    where weight is not null
)

{{ uplift.feature_values('sampled', 'row_key, arm, outcome, converted, weight', features) }}
