{% set caps = uplift.caps() %}
{% for name in [
    'uplift_audience_profile', 'uplift_policies', 'uplift_power', 'uplift_readout', 'uplift_budget_curve', 'uplift_cap_use', 'uplift_trials',
    'uplift_rules', 'uplift_reasons', 'uplift_sensitivity',
] %}
-- depends_on: {{ ref(name) }}
{% endfor %}

with model as (
    select
        model_id,
        trained_at
    from {{ ref('uplift_models') }}
    where model_id in (select active_model.model_id from {{ ref('uplift_active_model') }} as active_model)
),

list as (
    select
        {{ caps.counts.clients }} as clients,
        {{ caps.counts.reached }} as eligible_clients,
        count(if(eligible and supported, 1, null)) > 0 as has_supported
    from {{ ref('uplift_sample_options') }}
),

frozen as (
    select count(if(is_sent, 1, null)) - (select count(*) from {{ ref('uplift_send_list') }}) as left_out
    from {{ ref('uplift_assignments') }}
    where campaign = {{ uplift.literal(caps.campaign) }}
),

explored as (
    {% if caps.campaign is not none %}
        select
            expected_cost,
            coalesce(expected_profit, expected_uplift) as gain
        from {{ ref('uplift_assignments') }}
        where campaign = {{ uplift.literal(caps.campaign) }} and role = 'explore'
    {% elif caps.explore and not caps.is_first_test %}
        select
            draws.expected_cost,
            coalesce(draws.profit_uplift, draws.uplift) as gain
        from {{ ref('uplift_trials') }} as draws
        anti join {{ ref('uplift_audience') }} as audience on draws.client_id = audience.client_id
        where draws.is_drawn
    {% else %}
        {{ uplift.inline_rows({'expected_cost': 'double', 'gain': 'double'}, []) }}
    {% endif %}
),

exploration as (
    select
        count(*) as explored,
        sum(expected_cost) as exploration_spend,
        sum(gain) as exploration_gain
    from explored
)

select
    model.*,
    list.*,
    frozen.*,
    exploration.*
from model cross join list cross join frozen cross join exploration
-- depends_on: {{ ref('uplift_audience') }}
