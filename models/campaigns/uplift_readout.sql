{% set plan = uplift.plan() %}
{% set has_clusters = (plan.results or {}).has_clusters or false %}
{% set columns = {
    'campaign': 'string', 'offer': 'string', 'role': 'string', 'model_id': 'string', 'expected_uplift': 'double', 'expected_profit': 'double',
    'unit_id': 'string', 'outcome_name': 'string', 'has_revenue': 'boolean', 'frozen_outcome': 'double', 'frozen_profit': 'double',
} %}

with results as (
    {% if uplift.has_results() %}
        select {{ columns | join(', ') }} from {{ ref('uplift_campaign_results') }}
    {% else %}
        {{ uplift.inline_rows(columns, []) }}
    {% endif %}
),

{% if uplift.has_events() %}
    waiting as (
        {{ uplift.inline_rows({'campaign': 'string', 'outcome': 'string', 'has_revenue': 'boolean', 'until': 'string'}, plan.pending) }}
    ),
{% endif %}

assigned as (
    select * from results
    {% if uplift.has_events() %}
        union all
        select
            pending.campaign,
            pending.offer,
            pending.role,
            pending.model_id,
            pending.expected_uplift,
            pending.expected_profit,
            pending.client_id as unit_id,
            coalesce(earlier.outcome, newest.outcome) as outcome_name,
            coalesce(earlier.has_revenue, newest.has_revenue) as has_revenue,
            null as frozen_outcome,
            null as frozen_profit
        from {{ ref('uplift_assignments') }} as pending
        left join waiting as earlier on pending.campaign = earlier.campaign
        inner join waiting as newest on newest.campaign is null
        where pending.window_days is not null and pending.campaign not in (select distinct results.campaign from results)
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
    from assigned as results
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
        if(count(mean) = 0, 'pending', 'final') as status,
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
    status,
    promised,
    realised,
    {{ uplift.interval('realised', 'standard_error' ~ (' * ' ~ uplift.widening('degrees') if has_clusters else '')) }},
    sent_clients,
    holdout_clients,
    model_id
from differences
-- depends_on: {{ ref('uplift_caps') }}
