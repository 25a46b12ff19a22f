{{ config(materialized='view', enabled=uplift.is_training()) }}

{% set features = ref('uplift_features') %}
{% set width = adapter.get_columns_in_relation(features) | length if uplift.is_built(features) else 1 %}

-- The learners hold this in memory, so it is bounded in rows and in cells.
{{ uplift.stratified_sample(features, [250000, 25000000 // width] | min) }}
