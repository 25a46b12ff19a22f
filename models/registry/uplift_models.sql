{{ config(materialized='incremental', incremental_strategy='append', full_refresh=false, enabled=uplift.is_training()) }}

select
    model_id,
    cast(current_timestamp as timestamp) as trained_at,
    {{ uplift.versions().format }} as format_version,
    {{ uplift.literal(uplift.versions().package) }} as package_version,
    learner,
    settings,
    encodings,
    diagnostics,
    parameters
from {{ ref('uplift_fit') }}
{% if is_incremental() %}
    where model_id not in (select stored.model_id from {{ this }} as stored)
{% endif %}
