with list as (
    select
        count(distinct if(supported, client_id, null)) * 1e0 / nullif(count(distinct client_id), 0) as supported_share
    from {{ ref('uplift_sample_scores') }}
),

weights as (select * from {{ ref('uplift_list_weights') }}),

-- An offer is reachable where a new client with these features would be supported.
banded as (
    select
        *,
        avg(gain) over (partition by offer) as usual_gain,
        least(floor(5 * percent_rank() over (partition by offer order by gain)), 4) as band
    from {{ ref('uplift_dr_scores') }}
    where decides_audience and reachable
),

-- Where a period lacked the offer, rows of like score from the others stand in. So all policies share their rows.
filled as (
    select
        *,
        coalesce(g, 0) * count(*) over (partition by offer, band) / nullif(count(g) over (partition by offer, band), 0) as earned
    from banded
),

weighted as (
    select
        filled.*,
        coalesce(own.weight, shared.weight, 0) as weight
    from filled
    left join weights as own on filled.row_key = own.row_key
    left join weights as shared on shared.row_key is null
    where filled.earned is not null
)

select
    -- Each period of a client is a chance of its own to send an offer.
    weighted.row_key as client_id,
    weighted.unit_key,
    weighted.offer,
    weighted.gain,
    weighted.cost,
    weighted.baseline,
    weighted.earned as g,
    weighted.weight,
    -- The eligible clients whom the row stands for. The unsupported among them are sent nothing.
    coalesce(weighted.weight / nullif(list.supported_share, 0), 0) as size,
    -- Without a model, a team would send the offer that is best on average.
    row_number() over (partition by weighted.row_key order by (-weighted.usual_gain, weighted.offer)) = 1 as is_usual
from weighted cross join list
