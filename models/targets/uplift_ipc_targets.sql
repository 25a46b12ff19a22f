{{ config(enabled=uplift.is_training()) }}

{% set plan = uplift.plan() %}
{% do uplift.stop_on_failure([ref('uplift_overlap_checks')]) %}

with offers as ({{ uplift.offer_rows(plan) }}),

converters as (
    select
        history.client_id,
        history.period,
        history.arm,
        history.revenue - history.cost as profit,
        -- The floor binds only where the history has no overlap.
        greatest(1e-3, case history.arm
            {% for arm in range(plan.offers | length + 1) %}
                when {{ arm }} then propensities.propensity_{{ arm }}
            {% endfor %}
        end) as propensity
    from {{ ref('uplift_history') }} as history
    inner join {{ ref('uplift_propensities') }} as propensities
        on history.client_id = propensities.client_id and history.period = propensities.period
    where history.converted and {{ 'true' if plan.is_conversion and plan.has_money else 'false' }}
)

select
    converters.client_id,
    converters.period,
    offers.offer,
    case converters.arm
        when offers.arm then converters.profit / converters.propensity
        when 0 then -converters.profit / converters.propensity
        else 0e0
    end as z
from converters cross join offers
