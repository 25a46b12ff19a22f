{{ config(materialized='view') }}

{% set plan = uplift.plan() %}

with predictions as ({{ uplift.predictions_of_active_model(plan) }}),

offers as ({{ uplift.offer_rows(plan) }}),

by_target as (
    {% for target in plan.targets %}
        {% set send_cost = 'offers.send_cost' if target == 'profit' else '0' %}
        {{ 'union all' if not loop.first }}
        select
            {% for learner in plan.learners %}
                predictions.{{ target }}_score_{{ loop.index0 }} - {{ send_cost }} as score_{{ loop.index0 }},
            {% endfor %}
            {% for column in plan.compare %}
                predictions.compared_{{ loop.index0 }} as score_{{ plan.learners | length + loop.index0 }},
            {% endfor %}
            predictions.client_id,
            predictions.period,
            predictions.is_test,
            offers.offer,
            '{{ target }}' as target,
            cast(predictions.arm = offers.arm as int) as treated,
            cast(predictions.arm = 0 as int) as control,
            predictions.propensity,
            predictions.control_propensity,
            predictions.supported,
            predictions.control_supported,
            predictions.{{ target }} - if(predictions.arm = offers.arm, {{ send_cost }}, 0) as observed,
            predictions.{{ target }}_if_offer - {{ send_cost }} as if_offer,
            predictions.{{ target }}_if_control as if_control,
            case when '{{ target }}' = 'outcome' then predictions.truth end as truth,
            predictions.baseline,
            predictions.expected_cost + offers.send_cost as expected_cost,
            predictions.model_id
        from predictions
        inner join offers on predictions.offer_arm = offers.arm
    {% endfor %}
)

select
    *,
    case
        when supported
            then
                if_offer - if_control
                + treated * (observed - if_offer) / propensity
                - control * (observed - if_control) / control_propensity
    end as g,
    -- The effect on the treated needs only controls who resemble them.
    case
        when control_supported
            then (treated - control * propensity / control_propensity) * (observed - if_control)
    end as g_on_treated
from by_target
