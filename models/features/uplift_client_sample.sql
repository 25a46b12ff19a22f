{% set size = [100000, 5000000 // [uplift.plan().features | length, 1] | max] | min %}
{% set clients = ref('uplift_clients') %}
{% set total = uplift.rows('select count(*) as total from ' ~ clients)[0].total | int if uplift.is_building() else 0 %}
{% set weight = uplift.number([1, total / size] | max) %}

select
    *,
    {{ weight }} as weight
from {{ ref('uplift_client_features') }}
where {{ uplift.quick_draw('client_id') }} * {{ weight }} <= 1
