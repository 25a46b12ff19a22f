{% set results = uplift.plan().results or {'as_frozen': {}, 'as_trained': {}, 'terms': []} %}

with results as ({{ uplift.input_rows(results) }}),

assignments as (
    select * from {{ uplift.frozen_assignments() }} as frozen
    where campaign in (select results.campaign from results)
),

terms as (
    {{ uplift.inline_rows({'campaign': 'string', 'outcome': 'string', 'is_conversion': 'boolean', 'has_revenue': 'boolean'}, results.terms) }}
),

-- The read-out is in the terms that the campaign was frozen with, and training is in this run's.
matched as (
    select
        {% for prefix, amounts in {'frozen_': results.as_frozen, '': results.as_trained}.items() %}
            if({{ results.absent_as_zero }} and results.client_id is null, 0e0, {{ amounts.outcome }}) as {{ prefix }}outcome,
            {{ amounts.unit_revenue }} as {{ prefix }}unit_revenue,
            {{ amounts.unit_cost }} as {{ prefix }}unit_cost,
        {% endfor %}
        {{ results.as_trained.arm }} as offer_arm,
        coalesce(assignments.campaign, results.campaign) as campaign,
        results.client_id as reported_id,
        assignments.* {{ uplift.by_engine('exclude', 'except') }} (campaign, assigned_at)
    from assignments
    full outer join results
        on assignments.campaign = results.campaign and assignments.client_id = results.client_id
)

select
    matched.*,
    terms.outcome as outcome_name,
    terms.is_conversion,
    terms.has_revenue,
    if(matched.is_sent, matched.offer_arm, 0) as arm,
    {{ uplift.earned('matched.outcome', 'matched.unit_revenue') }} as revenue,
    {{ uplift.paid('matched.outcome', 'matched.is_sent', 'matched.unit_cost') }} as cost,
    {{ uplift.earned('matched.frozen_outcome', 'matched.frozen_unit_revenue') }}
    - {{ uplift.paid('matched.frozen_outcome', 'matched.is_sent', 'matched.frozen_unit_cost') }}
    - if(matched.is_sent, matched.send_cost, 0) as frozen_profit
from matched
left join terms on matched.campaign = terms.campaign
-- A client who had no chance of an offer says nothing about its effect.
where coalesce(matched.propensity, 1) > 0
