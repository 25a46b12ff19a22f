{{ config(pre_hook="{{ uplift.stop_on_failure([ref('uplift_overlap_checks')]) }}") }}

{% set recipe = uplift.plan().recipe %}

select
    history.client_id,
    history.period,
    offers.offer,
    {{ uplift.ipc_target(
        'history.revenue - history.cost', 'history.arm = offers.arm', 'history.arm = 0', 'chances.propensity', 'chances.control_propensity'
    ) }} as z
from {{ ref('uplift_history') }} as history
inner join {{ ref('uplift_propensities') }} as chances on history.row_key = chances.row_key
inner join {{ ref('uplift_offers') }} as offers on chances.offer_arm = offers.arm
where history.converted and {{ 'true' if recipe.is_conversion and recipe.has_money else 'false' }}
