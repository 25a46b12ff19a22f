{{ config(enabled=uplift.is_demo()) }}

with campaign as (
    select
        *,
        voucher_draw < propensity as got_voucher,
        cast(booking_draw < if(voucher_draw < propensity, books_with_voucher, books_anyway) as int) as booked
    from {{ ref('uplift_demo_population') }}
    where is_past
)

select
    client_id,
    channel,
    device,
    dest_tier,
    lead_time,
    funnel_depth,
    price_sort_used,
    past_coupon_user,
    recent_ad_exposure,
    tenure_days,
    hour_local,
    booked,
    if(got_voucher, 'voucher', 'none') as offer,
    round(0.15 * booking_value * booked, 2) as revenue,
    round(if(got_voucher, 0.05, 0) * booking_value * booked, 2) as voucher_cost,
    books_with_voucher - books_anyway as true_uplift
from campaign
