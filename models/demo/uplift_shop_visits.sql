{{ config(enabled=uplift.is_demo() and uplift.has_events()) }}

select
    customer_id,
    {{ uplift.as_timestamp('(starts + cast(floor(visit_draw / visit_rate * 604800) as bigint) * 1000000)') }} as visited_at
from {{ ref('uplift_shop_weeks') }}
where visits and week < 78
