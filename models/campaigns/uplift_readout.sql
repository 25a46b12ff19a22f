with results as (
    {% if 'results' in uplift.given() %}
        select * from {{ ref('uplift_campaign_results') }}
    {% else %}
        {{ uplift.inline_rows({
            'campaign': 'string', 'offer': 'string', 'role': 'string', 'model_id': 'string', 'outcome_name': 'string', 'has_revenue': 'boolean',
            'frozen_outcome': 'double', 'frozen_profit': 'double', 'expected_uplift': 'double', 'expected_profit': 'double',
        }, []) }}
    {% endif %}
),

targets as ({{ uplift.inline_rows({'target': 'string'}, [['outcome'], ['profit']]) }}),

-- By intention to treat: a client counts as assigned, whether or not the offer arrived.
audience as (
    select
        results.campaign,
        results.offer,
        results.model_id,
        results.outcome_name,
        targets.target,
        results.role = 'target' as is_sent,
        if(targets.target = 'profit', results.expected_profit, results.expected_uplift) as promised,
        if(targets.target = 'profit', results.frozen_profit, results.frozen_outcome) as observed
    from results
    inner join targets on targets.target = 'outcome' or results.has_revenue
    where results.role in ('target', 'holdout')
),

sides as (
    select
        campaign,
        offer,
        target,
        outcome_name,
        model_id,
        avg(promised) as promised,
        count(if(is_sent, 1, null)) as sent_clients,
        count(if(is_sent, null, 1)) as holdout_clients,
        avg(if(is_sent, observed, null)) - avg(if(is_sent, null, observed)) as realised,
        var_samp(if(is_sent, observed, null)) as sent_variance,
        var_samp(if(is_sent, null, observed)) as holdout_variance
    from audience
    group by campaign, offer, target, outcome_name, model_id
)

select
    campaign,
    offer,
    target,
    outcome_name as outcome,
    promised,
    realised,
    {{ uplift.interval('realised', 'sqrt(sent_variance / nullif(sent_clients, 0) + holdout_variance / nullif(holdout_clients, 0))') }},
    sent_clients,
    holdout_clients,
    model_id
from sides
-- depends_on: {{ ref('uplift_caps') }}
