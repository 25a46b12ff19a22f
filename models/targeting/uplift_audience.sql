{% set plan = uplift.plan() %}
{% set caps = uplift.audience_caps(uplift.targeting_settings(plan), plan) %}

with chosen as (
    {{ uplift.allocate(uplift.client_options(ref('uplift_scores'), plan), caps.budget, caps.max_clients, plan) }}
)

select
    client_id,
    offer,
    profit_uplift as expected_profit,
    cost as expected_cost,
    uplift as expected_uplift,
    baseline,
    model_id
from chosen
