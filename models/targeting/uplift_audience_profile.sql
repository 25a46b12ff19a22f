with bins as ({{ uplift.diagnostic('uplift_bins') }}),

sampled as (
    select
        sampled.client_id,
        audience.offer
    from {{ ref('uplift_client_sample') }} as sampled
    left join {{ ref('uplift_audience') }} as audience on sampled.client_id = audience.client_id
    where sampled.eligible
),

by_offer as (
    select
        client_bins.column_name,
        client_bins.bin,
        sampled.offer,
        count(*) as clients
    from {{ ref('uplift_client_bins') }} as client_bins
    inner join sampled on client_bins.client_id = sampled.client_id
    group by client_bins.column_name, client_bins.bin, sampled.offer
),

counts as (
    select
        offers.offer,
        by_offer.column_name,
        by_offer.bin,
        sum(if(by_offer.offer = offers.offer, by_offer.clients, 0)) as chosen,
        sum(if(by_offer.offer = offers.offer, 0, by_offer.clients)) as others
    from by_offer cross join {{ ref('uplift_offers') }} as offers
    group by offers.offer, by_offer.column_name, by_offer.bin
)

select
    counts.offer,
    bins.feature,
    bins.bin,
    bins.label,
    counts.chosen * 1e0 / nullif(sum(counts.chosen) over (partition by counts.offer, bins.feature), 0) as audience_share,
    counts.others * 1e0 / nullif(sum(counts.others) over (partition by counts.offer, bins.feature), 0) as rest_share,
    active_model.model_id
from counts
inner join bins on counts.column_name = bins.column_name and counts.bin = bins.bin
cross join {{ ref('uplift_active_model') }} as active_model
