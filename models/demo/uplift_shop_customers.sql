{{ config(enabled=uplift.is_demo() and uplift.has_events()) }}

select
    customer_id,
    pull * power(1 - order_rate, 2) as true_uplift,
    (0.2 * pull - 0.1 * 2 * order_rate) * basket as true_profit_uplift
from {{ ref('uplift_shop_weeks') }}
where week = 78
