-- The same model can come of other compared scores or true effects, so each training renews its evidence.
{{ config(pre_hook="{{ uplift.delete_rows(this, 'model_id in (select model_id from ' ~ ref('uplift_active_model') ~ ')') if uplift.trains() }}") }}

{% set active_model = ref('uplift_active_model') %}
{% set is_not_renewed = 'model_id not in (select model_id from ' ~ active_model ~ ')' if uplift.trains() else 'true' %}

{% call uplift.with_stored_rows(has_new_rows=uplift.trains(), stored_where=is_not_renewed) %}
    select
        active_model.model_id,
        current_timestamp as trained_at,
        if(predictions.is_test, predictions.row_key, null) as row_key,
        predictions.unit_key,
        predictions.is_test,
        predictions.offer_arm,
        predictions.target,
        chances.arm,
        chances.propensity,
        chances.control_propensity,
        chances.supported,
        chances.control_supported,
        predictions.observed,
        predictions.if_offer,
        predictions.if_control,
        predictions.truth,
        predictions.baseline,
        predictions.expected_cost,
        predictions.scores
    from {{ ref('uplift_predictions') }} as predictions
    inner join {{ ref('uplift_propensities') }} as chances
        on predictions.row_key = chances.row_key and predictions.offer_arm = chances.offer_arm
    cross join (select model_id from {{ active_model }}) as active_model
{% endcall %}
