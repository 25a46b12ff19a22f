-- The same model can come of other compared scores or true effects, so each training renews its evidence.
{{ config(pre_hook="{{ uplift.delete_rows_of(ref('uplift_active_model')) if uplift.trains() }}") }}

{% set active_model = ref('uplift_active_model') %}
{% set is_not_renewed = 'model_id not in (select model_id from ' ~ active_model ~ ')' if uplift.trains() else 'true' %}

{% call uplift.with_stored_rows(has_new_rows=uplift.trains(), stored_where=is_not_renewed) %}
    select
        active_model.model_id,
        current_timestamp as trained_at,
        past.*
    from {{ ref('uplift_history_scores') }} as past
    cross join (select model_id from {{ active_model }}) as active_model
    where past.fold is not null and past.target in ('outcome', 'profit')
{% endcall %}
