{% set degrees = uplift.plan().recipe.degrees_of_freedom %}

with units as (
    {{ uplift.per_unit(ref('uplift_history_scores'), 'offer_arm, target', {
        'size': 'row_weight',
        'treated': 'row_weight * treated',
        'control': 'row_weight * control',
        'treated_total': 'row_weight * treated * observed',
        'control_total': 'row_weight * control * observed',
        'supported': 'if(supported, row_weight, 0)',
        'g': 'coalesce(row_weight * g, 0)',
        'squared_weight': 'if(supported, row_weight * row_weight, 0)',
        'g_by_squared_weight': 'coalesce(row_weight * row_weight * g, 0)',
        'squared_g': 'coalesce(power(row_weight * g, 2), 0)',
        'squared_error': 'if(supported, row_weight * (treated * power(observed - if_offer, 2) + control * power(observed - if_control, 2)), 0)',
        'squared_riesz': 'if(supported, row_weight * ((2 - treated / propensity) / propensity + (2 - control / control_propensity) / control_propensity), 0)',
        'treated_supported': 'if(control_supported, row_weight * treated, 0)',
        'g_on_treated': 'coalesce(row_weight * g_on_treated, 0)',
    }) }}
),

means as (
    select
        offer_arm,
        target,
        {{ uplift.mean('treated_total', 'treated') }} as treated_mean,
        {{ uplift.mean('control_total', 'control') }} as control_mean,
        {{ uplift.mean('supported', 'size') }} as supported_share,
        {{ uplift.mean('g', 'supported') }} as estimate,
        {{ uplift.standard_error('g', 'supported', degrees) }} as standard_error,
        {{ uplift.mean('g_on_treated', 'treated_supported') }} as treated_estimate,
        {{ uplift.standard_error('g_on_treated', 'treated_supported', degrees) }} as treated_error,
        sqrt({{ uplift.mean('squared_error', 'supported') }} * greatest({{ uplift.mean('squared_riesz', 'supported') }}, 4)) as bias_scale,
        {% set mean = uplift.mean('g', 'supported') %}
        (sum(squared_g) - 2 * {{ mean }} * sum(g_by_squared_weight) + power({{ mean }}, 2) * sum(squared_weight))
        / nullif(power(sum(supported), 2), 0) as variance_if_independent,
        power({{ uplift.standard_error('g', 'supported') }}, 2) as variance,
        {{ uplift.mean('size * size', 'size') }} as unit_size
    from units
    group by offer_arm, target
)

select
    *,
    {% if uplift.plan().recipe.clients_recur %}
        coalesce(power(standard_error, 2) / nullif(greatest(variance_if_independent, 0), 0), 1) as design_effect,
    {% else %}
        1e0 as design_effect,
    {% endif %}
    greatest(0, (variance / nullif(variance_if_independent, 0) - 1) / nullif(unit_size - 1, 0)) as correlation_in_unit
from means
