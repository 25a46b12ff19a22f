with bins as ({{ uplift.diagnostic('uplift_bins') }}),

audience as (
    select client_id from {{ ref('uplift_audience') }}
),

sampled as (
    select
        sampled.client_id,
        audience.client_id is not null as is_chosen
    from {{ ref('uplift_client_sample') }} as sampled
    left join audience on sampled.client_id = audience.client_id
    where sampled.eligible
),

counts as (
    select
        client_bins.column_name,
        client_bins.bin,
        count_if(sampled.is_chosen) as chosen,
        count_if(not sampled.is_chosen) as others
    from {{ ref('uplift_client_bins') }} as client_bins
    inner join sampled on client_bins.client_id = sampled.client_id
    group by client_bins.column_name, client_bins.bin
)

select
    bins.feature,
    bins.bin,
    bins.label,
    counts.chosen * 1e0 / nullif(sum(counts.chosen) over (partition by bins.feature), 0) as audience_share,
    counts.others * 1e0 / nullif(sum(counts.others) over (partition by bins.feature), 0) as rest_share,
    active_model.model_id
from counts
inner join bins on counts.column_name = bins.column_name and counts.bin = bins.bin
cross join {{ ref('uplift_active_model') }} as active_model
