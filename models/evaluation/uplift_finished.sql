{% for name in [
    'uplift_checks', 'uplift_curves', 'uplift_calibration', 'uplift_budget_curve', 'uplift_drivers',
    'uplift_blend', 'uplift_arms', 'uplift_overlap', 'uplift_support', 'uplift_balance',
] %}
-- depends_on: {{ ref(name) }}
{% endfor %}

select {{ uplift.literal(uplift.plan().run_id or '') }} as run_id
