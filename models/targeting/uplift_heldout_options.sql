{% set brief = uplift.brief() %}
{% set band = 'least(floor(5 * percent_rank() over (partition by offer order by gain)), 4)' %}

with listed as (
    select
        *,
        {{ band }} as band
    from {{ ref('uplift_sample_options') }}
),

list as (
    select count(distinct if(supported, client_id, null)) * 1e0 / nullif(count(distinct client_id), 0) as supported_share
    from listed
),

-- Past rows do not say who is eligible for which offer now, so they draw it like listed clients of their score.
eligibility as (
    select
        offer,
        band,
        avg(cast(eligible as int)) as share
    from listed
    group by offer, band
),

weights as (select * from {{ ref('uplift_list_weights') }}),

-- An offer is reachable where a new client with these features would be supported.
heldout as (
    select
        *,
        avg(gain) over (partition by offer) as usual_gain,
        {{ band }} as band
    from {{ ref('uplift_dr_scores') }}
    where decides_audience and reachable and offer in ({{ uplift.literals(brief.scored_offers) }})
),

surprises as (
    select
        offer,
        if(is_scored_period, 1, -1) * {{ uplift.mean('row_weight * (g - gain)', 'row_weight') }} as signed_mean,
        power({{ uplift.standard_error('(row_weight * (g - gain))', 'row_weight') }}, 2) as variance
    from heldout
    where supported
    group by offer, is_scored_period
),

-- Other periods count as evidence on the one that is scored for, unless their effect clearly differs.
changed_offers as (
    select offer from surprises
    group by offer
    having count(variance) = 2 and power(sum(signed_mean), 2) > 9 * sum(variance)
),

telling as (
    select
        heldout.*,
        if(heldout.supported and (heldout.is_scored_period or changed_offers.offer is null), heldout.row_weight, 0) as telling_weight
    from heldout
    left join changed_offers on heldout.offer = changed_offers.offer
),

-- Where a row says nothing of an offer, others of like score stand in. So all policies share their rows.
filled as (
    select
        *,
        if(telling_weight > 0, g, 0) * (sum(row_weight) over like_scores) / nullif(sum(telling_weight) over like_scores, 0) as earned
    from telling
    window like_scores as (partition by offer, band)
),

weighted as (
    select
        filled.*,
        filled.row_weight * coalesce(own.weight, shared.weight, 0) as weight,
        {{ uplift.quick_draw('filled.row_key, filled.offer') }} < coalesce(eligibility.share, 1) as is_eligible
    from filled
    left join eligibility on filled.offer = eligibility.offer and filled.band = eligibility.band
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
    weighted.is_eligible,
    weighted.earned as g,
    weighted.row_weight,
    weighted.weight,
    -- The eligible clients whom the row stands for. The unsupported among them are sent nothing.
    coalesce(weighted.weight / nullif(list.supported_share, 0), 0) as size,
    -- Without a model, a team would send the offer that is best on average, of those that it may.
    row_number() over (
        partition by weighted.row_key order by (not weighted.is_eligible, -weighted.usual_gain, weighted.offer)
    ) = 1 as is_usual
from weighted cross join list
