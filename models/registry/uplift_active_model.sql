{% set plan = uplift.plan() %}
-- depends_on: {{ ref('uplift_encodings') }}

select
    model_id,
    trained_at,
    learner,
    diagnostics,
    parameters
{% if uplift.is_training() %}
    from {{ ref('uplift_models') }}
    where model_id in (select fit.model_id from {{ ref('uplift_fit') }} as fit)
{% else %}
    from {{ uplift.from_earlier_run('uplift_models') or 'uplift_models' }}
    where model_id = {{ uplift.literal(plan.model_id or '') }}
{% endif %}
