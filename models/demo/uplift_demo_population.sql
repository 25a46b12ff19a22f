{{ config(enabled=uplift.is_demo()) }}

{% set settings = dict({'demo_rows': 20000, 'demo_clients': 20000, 'demo_seed': 1}, **uplift.given()) %}
{% set draws = [
    'channel', 'device', 'dest_tier', 'lead_time', 'funnel_depth', 'price_sort', 'coupon', 'ad',
    'tenure', 'hour', 'noise', 'noise_angle', 'value', 'value_angle', 'voucher', 'booking',
] %}

with draws as (
    select
        {% for name in draws %}
            {{ uplift.draw('ids.id', name ~ settings.demo_seed) }} as {{ name }}_draw,
        {% endfor %}
        ids.id as client_id
    from range(1, {{ settings.demo_rows | int + settings.demo_clients | int + 1 }}) as ids (id)
),

visits as (
    select
        *,
        {{ uplift.pick('channel', {'paid_search': 0.35, 'organic': 0.25, 'email': 0.15, 'direct': 0.2, 'app_push': 0.05}) }},
        {{ uplift.pick('device', {'mobile_web': 0.55, 'desktop': 0.3, 'app': 0.15}) }},
        {{ uplift.pick('dest_tier', {'tier1': 0.5, 'tier2': 0.35, 'tier3': 0.15}) }},
        {{ uplift.pick('funnel_depth', {0: 0.25, 1: 0.4, 2: 0.28, 3: 0.07}) }},
        {{ uplift.pick('lead_time', {
            0: 0.06, 1: 0.05, 2: 0.05, 3: 0.05, 5: 0.07, 7: 0.07, 10: 0.08, 14: 0.09, 21: 0.11, 30: 0.12,
            45: 0.09, 60: 0.07, 90: 0.05, 120: 0.04,
        }) }},
        cast(floor(tenure_draw * 1800) as int) as tenure_days,
        cast(floor(hour_draw * 24) as int) as hour_local
    from draws
),

clients as (
    select
        *,
        cast(price_sort_draw < if(channel = 'paid_search', 0.5, 0.35) as int) as price_sort_used,
        cast(coupon_draw < if(channel = 'email', 0.35, 0.25) as int) as past_coupon_user,
        cast(ad_draw < if(channel = 'paid_search', 0.45, 0.2) as int) as recent_ad_exposure
    from visits
),

log_odds as (
    select
        *,
        -3e0
        + case channel when 'paid_search' then 1.2 when 'email' then 0.6 else 0 end
        + if(device = 'app', -0.2, 0)
        + case funnel_depth when 0 then 0.5 when 1 then 0.3 when 2 then 0 else -0.3 end
        + if(lead_time between 8 and 60, 0.2, 0)
        + 0.5 * price_sort_used + 0.4 * past_coupon_user + 0.8 * recent_ad_exposure as of_voucher,

        -3.5e0
        + case device when 'desktop' then 0.2 when 'app' then 0.1 else 0 end
        + case dest_tier when 'tier1' then 0.4 when 'tier2' then 0.2 else 0 end
        + case funnel_depth when 0 then 0 when 1 then 0.5 when 2 then 1.2 else 2 end
        + case
            when lead_time <= 1 then 0.15
            when lead_time <= 7 then 0.05
            when lead_time <= 30 then 0
            when lead_time <= 90 then -0.05
            else -0.1
        end
        + 0.0002 * tenure_days + 0.05 * cos(2 * pi() * hour_local / 24) as of_booking,

        0.02 * {{ uplift.normal('noise_draw', 'noise_angle_draw') }}
        + case channel when 'paid_search' then 1.35 when 'email' then 0.2 else 0 end
        + if(device = 'app', -0.15, 0)
        + case funnel_depth when 0 then 0.5 when 1 then 0.15 when 2 then 0 else -0.2 end
        + if(lead_time between 8 and 60, 0.25 + 0.05 * price_sort_used, 0)
        + 0.45 * price_sort_used - 0.25 * past_coupon_user as added_by_voucher
    from clients
),

chances as (
    select
        *,
        {{ '5e-1' if settings.demo_assignment == 'randomised' else '1 / (1 + exp(-of_voucher))' }} as propensity,
        1 / (1 + exp(-of_booking)) as books_anyway,
        1 / (1 + exp(-of_booking - added_by_voucher)) as books_with_voucher,
        exp(
            5e0 + case dest_tier when 'tier1' then 0.5 when 'tier3' then -0.4 else 0 end
            + 0.004 * lead_time + if(device = 'desktop', 0.2, 0)
        ) as mean_value
    from log_odds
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
    propensity,
    books_anyway,
    books_with_voucher,
    mean_value,
    voucher_draw,
    booking_draw,
    client_id <= {{ settings.demo_rows | int }} as is_past,
    mean_value * exp(0.6 * {{ uplift.normal('value_draw', 'value_angle_draw') }} - 0.18) as booking_value
from chances
