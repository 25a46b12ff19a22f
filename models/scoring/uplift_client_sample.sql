{% set size = [100000, 5000000 // [uplift.plan().recipe.features | length, 1] | max] | min %}
{% set draw = uplift.quick_draw('clients.client_id') %}

with sizes as (
    select
        count(*) as all_clients,
        count_if(eligible) as eligible_clients
    from {{ ref('uplift_clients') }}
)

-- Deciles are of all clients. Everything else describes the eligible ones, however few they are.
select
    clients.*,
    {{ draw }} * sizes.all_clients <= {{ size }} as is_for_deciles
from {{ ref('uplift_clients') }} as clients cross join sizes
where {{ draw }} * if(clients.eligible, sizes.eligible_clients, sizes.all_clients) <= {{ size }}
