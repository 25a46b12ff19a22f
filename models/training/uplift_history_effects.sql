with units as (
    {{ uplift.per_unit(ref('uplift_history_scores'), 'offer_arm, target', {
        'row_count': '1',
        'treated': 'treated',
        'control': 'control',
        'treated_total': 'treated * observed',
        'control_total': 'control * observed',
        'supported': 'supported',
        'g': 'coalesce(g, 0)',
        'g_squared': 'coalesce(g * g, 0)',
        'treated_supported': 'if(control_supported, treated, 0)',
        'g_on_treated': 'coalesce(g_on_treated, 0)',
    }) }}
),

means as (
    select
        offer_arm,
        target,
        {{ uplift.mean('treated_total', 'treated') }} as treated_mean,
        {{ uplift.mean('control_total', 'control') }} as control_mean,
        {{ uplift.mean('supported', 'row_count') }} as supported_share,
        {{ uplift.mean('g', 'supported') }} as estimate,
        {{ uplift.standard_error('g', 'supported') }} as standard_error,
        {{ uplift.mean('g_on_treated', 'treated_supported') }} as treated_estimate,
        {{ uplift.standard_error('g_on_treated', 'treated_supported') }} as treated_error,
        {{ uplift.mean('g_squared', 'supported') }} as mean_square,
        sum(supported) as supported_rows
    from units
    group by offer_arm, target
)

select
    *,
    {% if uplift.plan().recipe.clients_recur %}
        coalesce(power(standard_error, 2) * supported_rows / nullif(greatest(mean_square - power(estimate, 2), 0), 0), 1) as design_effect
    {% else %}
        1e0 as design_effect
    {% endif %}
from means
