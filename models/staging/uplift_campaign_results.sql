{{ config(enabled=uplift.settings().results is not none) }}

{% set plan = uplift.plan() %}
{% set columns = plan.results %}
{% set arm = uplift.arm_of_label('assignments.offer', plan) %}

with results as (
    select
        {{ uplift.column_as_text(columns.campaign) }} as campaign,
        {{ uplift.column_as_text(columns.id) }} as client_id,
        {{ uplift.column_as_number(columns.outcome) }} as outcome,
        {% for cost in columns.cost %}
            {{ uplift.column_as_number(cost) }} as cost_{{ loop.index }},
        {% endfor %}
        {{ uplift.column_as_number(columns.revenue) }} as revenue
    from {{ ref('uplift_raw_results') }}
),

assignments as (
    select * from {{ uplift.from_earlier_run('uplift_assignments') or 'uplift_assignments' }}
    where campaign in (select results.campaign from results)
),

matched as (
    select
        assignments.client_id,
        assignments.role,
        assignments.offer,
        assignments.propensity,
        assignments.features,
        assignments.send_cost,
        assignments.expected_uplift,
        assignments.expected_profit,
        assignments.model_id,
        results.revenue,
        coalesce(assignments.campaign, results.campaign) as campaign,
        results.client_id as reported_id,
        {{ arm }} as offer_arm,
        if(assignments.is_sent, {{ arm }}, 0) as arm,
        {% if uplift.settings().absent_as_zero %}
            if(results.client_id is null, 0e0, results.outcome) as outcome,
        {% else %}
            results.outcome,
        {% endif %}
        case {{ arm }}
            {% for cost in columns.cost %}
                when {{ loop.index }} then results.cost_{{ loop.index }}
            {% endfor %}
        end as cost
    from assignments
    full outer join results
        on assignments.campaign = results.campaign and assignments.client_id = results.client_id
)

select
    campaign,
    client_id,
    reported_id,
    role,
    offer,
    offer_arm,
    arm,
    propensity,
    features,
    send_cost,
    expected_uplift,
    expected_profit,
    model_id,
    outcome,
    {{ uplift.earned('outcome', 'revenue') }} as revenue,
    {{ uplift.paid('outcome', 'arm', 'cost') }} as cost
from matched
-- A client who had no chance of an offer says nothing about its effect.
where coalesce(propensity, 1) > 0
