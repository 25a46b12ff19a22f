{{ config(enabled=uplift.is_demo() and uplift.has_events()) }}

with weeks as (
    select * from {{ ref('uplift_shop_weeks') }}
    where week < 78
),

orders as (
    select
        *,
        hour_draw as moment,
        order_draw / order_rate as department_draw
    from weeks
    where orders_anyway
    union all
    select
        *,
        1 - hour_draw as moment,
        pull_draw / pull as department_draw
    from weeks
    where got_voucher and pull_draw < pull
)

-- The margin is 30% of an order, and for two weeks a voucher takes 10% off every order.
select
    customer_id,
    {{ uplift.as_timestamp('(starts + cast(floor(moment * 604800) as bigint) * 1000000)') }} as ordered_at,
    case
        when department_draw < if(likes_fashion, 0.8, 0.1) then 'fashion'
        when department_draw < 0.6 then 'home'
        else 'food'
    end as department,
    round(0.3 * basket * (0.5 + value_draw), 2) as margin,
    round(if(has_voucher, 0.1, 0) * basket * (0.5 + value_draw), 2) as discount
from orders
