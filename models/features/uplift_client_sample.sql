{% set size = [100000, 5000000 // [uplift.plan().features | length, 1] | max] | min %}

with total as (
    select count(*) as clients from {{ ref('uplift_clients') }}
)

select
    clients.*,
    greatest(1e0, total.clients / {{ size }}e0) as weight
from {{ ref('uplift_client_features') }} as clients cross join total
where {{ uplift.quick_draw('clients.client_id') }} * total.clients <= {{ size }}
