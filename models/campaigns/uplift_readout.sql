{% set plan = uplift.plan() %}
{% set has_clusters = (plan.results or {}).has_clusters or false %}
{% set columns = {
    'campaign': 'string', 'offer': 'string', 'role': 'string', 'model_id': 'string', 'expected_uplift': 'double', 'expected_profit': 'double',
    'unit_id': 'string', 'outcome_name': 'string', 'has_revenue': 'boolean', 'frozen_outcome': 'double', 'frozen_profit': 'double',
    'is_sent': 'boolean', 'propensities': 'string', 'is_in_programme': 'boolean',
} %}
{% set targets = [['outcome', 'frozen_outcome'], ['profit', 'frozen_profit']] %}
{% for harm in (plan.results or {}).harms or [] %}
    {% do targets.append([harm, 'frozen_harm_' ~ loop.index0]) %}
    {% do columns.update({targets[-1][1]: 'double'}) %}
{% endfor %}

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
            null as frozen_profit,
            pending.is_sent,
            pending.propensities,
            false as is_in_programme
            {% for _, column in targets[2:] %}
                , null as {{ column }}
            {% endfor %}
        from {{ ref('uplift_assignments') }} as pending
        left join waiting as earlier on pending.campaign = earlier.campaign
        inner join waiting as newest on newest.campaign is null
        where pending.window_days is not null and pending.campaign not in (select distinct results.campaign from results)
    {% endif %}
),

new_offers as (
    select distinct
        campaign,
        offer
    from assigned
    where is_sent and expected_uplift is null
),

-- By intention to treat: a client counts as assigned, whether or not the offer arrived.
compared as (
    select
        *,
        campaign as of_campaign,
        offer as of_offer,
        is_sent as is_treated,
        1e0 as weight
    from assigned
    where role in ('target', 'holdout') and expected_uplift is not null

    union all

    -- A new offer is compared with all who might have got it, but got nothing.
    select
        assigned.*,
        assigned.campaign as of_campaign,
        new_offers.offer as of_offer,
        assigned.is_sent as is_treated,
        1 / {{ uplift.json_number('assigned.propensities', "coalesce(assigned.offer, '')") }} as weight
    from assigned
    inner join new_offers on assigned.campaign = new_offers.campaign and coalesce(assigned.offer, new_offers.offer) = new_offers.offer
    where {{ uplift.json_number('assigned.propensities', 'new_offers.offer') }} > 0

    union all

    -- Each campaign weighs the same on both sides, even if the global holdout's share has changed.
    select
        *,
        '(programme)' as of_campaign,
        '(all)' as of_offer,
        role <> 'global_holdout' as is_treated,
        1e0 * count(*) over (partition by campaign) / count(*) over (partition by campaign, role <> 'global_holdout') as weight
    from assigned
    where is_in_programme
),

observed as (
    {% for target, column in targets %}
        {{ 'union all' if not loop.first }}
        select
            of_campaign as campaign,
            of_offer as offer,
            if(of_offer = '(all)', null, model_id) as model_id,
            outcome_name,
            unit_id as unit_key,
            is_treated,
            weight,
            {{ uplift.literal(target) }} as target,
            {% set promised = {'outcome': 'expected_uplift', 'profit': 'expected_profit'}.get(target, 'null') %}
            if(of_offer = '(all)', null, {{ promised }}) as promised,
            {{ column }} as observed
        from compared
        where {{ {'outcome': 'true', 'profit': 'has_revenue'}.get(target, column ~ ' is not null') }}
    {% endfor %}
),

{% set keys = 'campaign, offer, target, outcome_name, model_id' %}

units as (
    {{ uplift.per_unit('observed', keys ~ ', is_treated', {
        'clients': '1', 'promised': 'promised', 'size': 'weight', 'observed': 'weight * observed',
    }, has_clusters or (plan.results or {}).has_programme or false) }}
),

sides as (
    select
        {{ keys }},
        is_treated,
        count(*) as unit_count,
        sum(clients) as clients,
        sum(promised) as promised,
        {{ uplift.mean('observed', 'size') }} as mean,
        power({{ uplift.standard_error('observed', 'size') }}, 2) as variance
    from units
    group by {{ keys }}, is_treated
),

differences as (
    select
        {{ keys }},
        if(count(mean) = 0, 'pending', 'final') as status,
        if(count(promised) = count(*), sum(promised) / sum(clients), null) as promised,
        cast(sum(if(is_treated, clients, 0)) as bigint) as sent_clients,
        cast(sum(if(is_treated, 0, clients)) as bigint) as holdout_clients,
        if(count(*) = 2, sum(if(is_treated, mean, -mean)), null) as realised,
        -- A handful of clients may all do the same, which would pass for certainty.
        if(count(variance) = 2 and min(clients) >= 20, sqrt(sum(variance)), null) as standard_error,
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
