-- The same training stores nothing new.
{% call uplift.with_stored_rows() %}
    select
        model_id,
        current_timestamp as trained_at,
        format_version,
        package_version,
        learner,
        settings,
        encodings,
        diagnostics,
        parameters
    from {{ ref('uplift_active_model') }}
    where model_id not in (select stored.model_id from {{ uplift.stored_rows('uplift_models') }} as stored)
{% endcall %}
