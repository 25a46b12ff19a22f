{% set has_clusters = (uplift.plan().results or {}).has_clusters or false %}

with results as (
    {% if 'results' in uplift.given() %}
        select * from {{ ref('uplift_campaign_results') }}
    {% else %}
        {{ uplift.inline_rows({
            'campaign': 'string', 'offer': 'string', 'role': 'string', 'model_id': 'string', 'outcome_name': 'string', 'has_revenue': 'boolean',
            'frozen_outcome': 'double', 'frozen_profit': 'double', 'expected_uplift': 'double', 'expected_profit': 'double',
            'unit_id': 'string',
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
        results.unit_id as unit_key,
        targets.target,
        results.role = 'target' as is_sent,
        if(targets.target = 'profit', results.expected_profit, results.expected_uplift) as promised,
        if(targets.target = 'profit', results.frozen_profit, results.frozen_outcome) as observed
    from results
    inner join targets on targets.target = 'outcome' or results.has_revenue
    where results.role in ('target', 'holdout')
),

{% set keys = 'campaign, offer, target, outcome_name, model_id' %}

units as (
    {{ uplift.per_unit('audience', keys ~ ', is_sent', {'clients': '1', 'promised': 'promised', 'observed': 'observed'}, has_clusters) }}
),

sides as (
    select
        {{ keys }},
        is_sent,
        count(*) as unit_count,
        sum(clients) as clients,
        sum(promised) as promised,
        {{ uplift.mean('observed', 'clients') }} as mean,
        power({{ uplift.standard_error('observed', 'clients') }}, 2) as variance
    from units
    group by {{ keys }}, is_sent
),

differences as (
    select
        {{ keys }},
        sum(promised) / sum(clients) as promised,
        cast(sum(if(is_sent, clients, 0)) as bigint) as sent_clients,
        cast(sum(if(is_sent, 0, clients)) as bigint) as holdout_clients,
        if(count(*) = 2, sum(if(is_sent, mean, -mean)), null) as realised,
        if(count(variance) = 2, sqrt(sum(variance)), null) as standard_error,
        -- With few clusters, the smaller side decides how far the standard error can be trusted.
        greatest(min(unit_count) - 1e0, 1) as degrees
    from sides
    group by {{ keys }}
)

select
    campaign,
    offer,
    target,
    outcome_name as outcome,
    promised,
    realised,
    {{ uplift.interval('realised', 'standard_error' ~ (' * ' ~ uplift.widening('degrees') if has_clusters else '')) }},
    sent_clients,
    holdout_clients,
    model_id
from differences
-- depends_on: {{ ref('uplift_caps') }}
