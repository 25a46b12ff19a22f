{{ config(enabled=uplift.is_demo()) }}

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
    books_with_voucher - books_anyway as true_uplift,
    (0.10 * books_with_voucher - 0.15 * books_anyway) * mean_value as true_profit_uplift,
    0.05 * books_with_voucher * mean_value as true_cost
from {{ ref('uplift_demo_population') }}
where not is_past
