{{ config(materialized='view', enabled=uplift.settings().demo) }}

select
    client_id,
    {{ uplift.demo_settings().features | join(', ') }},
    books_with_voucher - books_anyway as true_uplift,
    (0.10 * books_with_voucher - 0.15 * books_anyway) * mean_value as true_profit_uplift,
    0.05 * books_with_voucher * mean_value as true_cost
from {{ ref('uplift_demo_population') }}
where not is_past
