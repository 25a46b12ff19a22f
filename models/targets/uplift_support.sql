{% if not uplift.is_training() %}
    {{ uplift.as_stored_with_the_model() }}
{% else %}
    select
        offer,
        arm,
        count(*) as row_count,
        count(if(supported, 1, null)) as supported_rows,
        -- Kish's effective sample size: how many unweighted rows would be as precise.
        coalesce(power(sum(if(supported, weight, null)), 2) / sum(if(supported, weight * weight, null)), 0) as effective_rows
    from {{ ref('uplift_weights') }}
    group by offer, arm
{% endif %}
