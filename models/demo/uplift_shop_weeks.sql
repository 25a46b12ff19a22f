{{ config(enabled=uplift.is_demo() and uplift.has_events()) }}

{% set settings = dict({'demo_clients': 20000, 'demo_seed': 1}, **uplift.given()) %}
{% set seed = settings.demo_seed %}

with customers as (
    select
        ids.id as customer_id,
        0.01 + 0.3 * power({{ uplift.draw('ids.id', 'rate%s' % seed) }}, 2) as order_rate,
        0.03 + 0.5 * power({{ uplift.draw('ids.id', 'interest%s' % seed) }}, 2) as visit_rate,
        30 + 90 * {{ uplift.draw('ids.id', 'basket%s' % seed) }} as basket,
        {{ uplift.draw('ids.id', 'taste%s' % seed) }} < 0.3 as likes_fashion
    from range(1, {{ settings.demo_clients | int + 1 }}) as ids (id)
),

-- Weeks start on Tuesdays at ten. Vouchers went out in three of them, and the next is week 78.
draws as (
    select
        customers.*,
        {% for name in ['order', 'visit', 'hour', 'value', 'voucher', 'pull'] %}
            {{ uplift.draw('customers.customer_id * 100 + weeks.id', name ~ seed) }} as {{ name }}_draw,
        {% endfor %}
        weeks.id as week,
        1736244000000000 + {{ uplift.days('weeks.id * 7') }} as starts,
        weeks.id in (60, 66, 72) as has_campaign
    from customers cross join range(0, 79) as weeks (id)
),

habits as (
    select
        *,
        order_draw < order_rate as orders_anyway,
        visit_draw < visit_rate as visits,
        has_campaign and voucher_draw < 0.5 as got_voucher
    from draws
),

drivers as (
    select
        *,
        week - max(if(orders_anyway, week, -1)) over (in_time rows between unbounded preceding and 1 preceding) as weeks_away,
        count(if(visits, 1, null)) over (in_time rows between 5 preceding and 1 preceding) as recent_visits,
        coalesce(lag(got_voucher, 6) over in_time, false) as had_voucher,
        got_voucher or coalesce(lag(got_voucher) over in_time, false) as has_voucher
    from habits
    window in_time as (partition by customer_id order by week)
)

-- A voucher brings an extra order, mostly from those who browse but have not bought for a while.
select
    *,
    (0.01 + 0.1 * least(recent_visits, 3) * least(weeks_away / 10e0, 1))
    * if(likes_fashion, 1.3, 1) * if(had_voucher, 0.7, 1) as pull
from drivers
