{% set plan = uplift.plan() %}
{% set holdout = uplift.number(uplift.targeting_settings(plan).holdout) %}

with arms as (select * from {{ ref('uplift_arms') }}),

audience as (
    select
        model_id,
        offer,
        count(*) as clients,
        sum(expected_cost) as expected_spend,
        avg(baseline) as baseline,
        avg(expected_uplift) as outcome,
        avg(expected_profit) as profit
    from {{ ref('uplift_audience') }}
    group by model_id, offer
),

-- The audience converts at its own rate, so each arm's past moments are scaled to that rate.
sides as (
    select
        audience.*,
        arms.mean_outcome,
        arms.mean_square_outcome,
        arms.mean_profit,
        arms.mean_square_profit,
        audience.clients * if(arms.arm = 0, {{ holdout }}, 1 - {{ holdout }}) as side_clients,
        {% if plan.is_conversion %}
            (audience.baseline + if(arms.arm = 0, 0, audience.outcome)) / arms.mean_outcome as scale
        {% else %}
            1e0 as scale
        {% endif %}
    from audience
    inner join arms on audience.offer = arms.label or arms.arm = 0
)

{% for target in plan.targets %}
    {{ 'union all' if not loop.first }}
    select
        offer,
        '{{ target }}' as target,
        clients,
        cast(round(clients * {{ holdout }}) as bigint) as holdout_clients,
        expected_spend,
        {{ target }} as promised,
        -- 1.96 for a 95% interval, plus 0.84 for an 80% chance that it clears zero.
        {% set variance = 'greatest(0, scale * mean_square_%s - power(scale * mean_%s, 2))' % (target, target) %}
        case when min(side_clients) >= 1 then 2.8016 * sqrt(sum({{ variance }} / nullif(side_clients, 0))) end as detectable,
        model_id
    from sides
    group by model_id, offer, clients, expected_spend, {{ target }}
{% endfor %}
