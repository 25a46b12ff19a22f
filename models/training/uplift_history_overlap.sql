with weighted as (
    select
        offer_arm,
        arm,
        supported,
        row_weight,
        cast(least(floor(propensity / (propensity + control_propensity) * 40), 39) as int) as bin,
        if(supported, row_weight / if(arm = 0, control_propensity, propensity), null) as weight
    from {{ ref('uplift_propensities') }}
    where arm in (0, offer_arm) and propensity + control_propensity > 0
),

binned as (
    select
        offer_arm,
        arm,
        bin,
        count(*) as row_count,
        sum(row_weight) as size,
        count(if(supported, 1, null)) as supported_rows,
        -- Kish's effective sample size: how many unweighted rows would be as precise.
        coalesce(power(sum(weight), 2) / sum(weight * weight), 0) as effective_rows
    from weighted
    group by offer_arm, arm, rollup(bin)
)

select
    offers.offer,
    if(binned.arm = 0, 'control', 'offer') as arm,
    binned.bin,
    binned.row_count,
    binned.supported_rows,
    binned.effective_rows,
    binned.bin / 40e0 as propensity_from,
    (binned.bin + 1) / 40e0 as propensity_to,
    binned.size / max(binned.size) over (partition by binned.offer_arm, binned.arm) as share
from binned
inner join {{ ref('uplift_offers') }} as offers on binned.offer_arm = offers.arm
