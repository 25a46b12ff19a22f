{% set features = uplift.plan().recipe.features %}
{% set encodings = 'select * from ' ~ ref('uplift_encodings') %}
{% set levels = uplift.levels_by_column(encodings, ref('uplift_encodings')) %}
{% set width = 2 * features | length + levels.values() | map('length') | sum + 15 %}

-- The learners hold the sample in memory, so it is bounded in rows and in cells.
with history as ({{ uplift.with_sample_weights(ref('uplift_history'), [250000, 25000000 // width] | min) }})

{{ uplift.encode('history', features, encodings, levels) }}
