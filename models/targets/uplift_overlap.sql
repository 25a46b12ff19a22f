{% if not uplift.is_training() %}
    {{ uplift.as_stored_with_the_model() }}
{% else %}
    with binned as (
        select
            offer,
            arm,
            cast(least(floor(propensity * 40), 39) as int) as bin,
            count(*) as row_count,
            count(if(supported, 1, null)) as supported_rows
        from {{ ref('uplift_weights') }}
        where propensity is not null
        group by offer, arm, bin
    )

    select
        offer,
        arm,
        bin,
        row_count,
        supported_rows,
        bin / 40e0 as propensity_from,
        (bin + 1) / 40e0 as propensity_to,
        row_count * 1e0 / sum(row_count) over (partition by offer, arm) as share
    from binned
{% endif %}
