{% set size = [100000, 5000000 // [uplift.plan().recipe.features | length, 1] | max] | min %}

select * from {{ ref('uplift_clients') }}
where {{ uplift.quick_draw('client_id') }} * (select greatest(1e0, count(*) / {{ size }}e0) from {{ ref('uplift_clients') }}) <= 1
