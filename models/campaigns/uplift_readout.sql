{% set plan = uplift.plan() %}

with results as (
    {% if uplift.targeting_settings(plan).results %}
        select * from {{ ref('uplift_campaign_results') }}
    {% else %}
        {{ uplift.inline_rows({
            'campaign': 'string', 'offer': 'string', 'role': 'string', 'model_id': 'string', 'outcome': 'double', 'revenue': 'double',
            'cost': 'double', 'send_cost': 'double', 'expected_uplift': 'double', 'expected_profit': 'double',
        }, []) }}
    {% endif %}
),

-- By intention to treat: a client counts as assigned, whether or not the offer arrived.
audience as (
    {% for target in plan.targets %}
        {{ 'union all' if not loop.first }}
        select
            campaign,
            offer,
            model_id,
            '{{ target }}' as target,
            role = 'target' as is_sent,
            {{ 'expected_uplift' if target == 'outcome' else 'expected_profit' }} as promised,
            {{ 'outcome' if target == 'outcome' else "revenue - cost - if(role = 'target', send_cost, 0)" }} as observed
        from results
        where role in ('target', 'holdout')
    {% endfor %}
),

sides as (
    select
        campaign,
        offer,
        target,
        model_id,
        avg(promised) as promised,
        count(if(is_sent, 1, null)) as sent_clients,
        count(if(is_sent, null, 1)) as holdout_clients,
        avg(if(is_sent, observed, null)) - avg(if(is_sent, null, observed)) as realised,
        var_samp(if(is_sent, observed, null)) as sent_variance,
        var_samp(if(is_sent, null, observed)) as holdout_variance
    from audience
    group by campaign, offer, target, model_id
)

select
    campaign,
    offer,
    target,
    promised,
    realised,
    {{ uplift.interval('realised', 'sqrt(sent_variance / nullif(sent_clients, 0) + holdout_variance / nullif(holdout_clients, 0))') }},
    sent_clients,
    holdout_clients,
    model_id
from sides
