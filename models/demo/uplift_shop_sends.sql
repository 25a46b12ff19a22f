{{ config(enabled=uplift.is_demo() and uplift.has_events()) }}

select
    customer_id,
    {{ uplift.as_timestamp('starts') }} as sent_at,
    if(got_voucher, 'voucher', 'none') as offer
from {{ ref('uplift_shop_weeks') }}
where has_campaign
