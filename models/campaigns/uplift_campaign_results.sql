{% set results = uplift.plan().results or {'as_frozen': {}, 'as_trained': {}, 'terms': [], 'parts': [none]} %}

with results as (
    {% for part in results.parts %}
        {{ 'union all' if not loop.first }}
        {{ uplift.input_rows(part) }}
    {% endfor %}
),

assignments as (
    select * from {{ uplift.frozen_assignments() }} as frozen
    where campaign in (select results.campaign from results)
),

terms as (
    {{ uplift.inline_rows({
        'campaign': 'string', 'outcome': 'string', 'is_conversion': 'boolean', 'has_revenue': 'boolean',
        'sign': 'int', 'has_clusters': 'boolean', 'frozen_at': 'double', 'is_learned': 'boolean', 'is_in_programme': 'boolean',
    }, results.terms) }}
),

-- The read-out is in the terms that the campaign was frozen with, and training is in this run's.
matched as (
    select
        {% for prefix, amounts in {'frozen_': results.as_frozen, '': results.as_trained}.items() %}
            {% for name, value in amounts.items() %}
                {{ value }} as {{ prefix }}{{ name }},
            {% endfor %}
        {% endfor %}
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
    terms.sign,
    terms.frozen_at,
    terms.is_learned,
    terms.is_in_programme,
    if(terms.has_clusters, {{ uplift.json_field('matched.features', 'uplift_cluster') }}, matched.client_id) as unit_id,
    if(matched.is_sent, matched.offer_arm, 0) as arm,
    cast(terms.sign < 0 and terms.is_conversion as int) + terms.sign * matched.frozen_outcome as given_outcome,
    matched.frozen_revenue - matched.frozen_cost - matched.frozen_harm_cost - if(matched.is_sent, matched.send_cost, 0) as frozen_profit
from matched
left join terms on matched.campaign = terms.campaign
-- A client who had no chance of an offer says nothing about its effect, only about the whole programme's.
where coalesce(matched.propensity, 1) > 0 or terms.is_in_programme
