{% set holdout = uplift.number(uplift.caps().holdout) %}
{% set has_clusters = uplift.plan().clients.has_clusters %}

with effects as ({{ uplift.diagnostic('uplift_effects') }}),

arms as ({{ uplift.diagnostic('uplift_arms') }}),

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

clusters as (
    {% if has_clusters %}
        select
            offer,
            count(*) as clusters,
            sum(size * size) / sum(size) as size
        from (
            select
                audience.offer,
                count(*) as size
            from {{ ref('uplift_audience') }} as audience
            inner join {{ ref('uplift_clients') }} as clients on audience.client_id = clients.client_id
            group by audience.offer, clients.unit_id
        ) as sizes
        group by offer
    {% else %}
        {{ uplift.inline_rows({'offer': 'string', 'clusters': 'int', 'size': 'double'}, []) }}
    {% endif %}
),

-- The audience converts at its own rate, so each arm's past moments are scaled to that rate.
sides as (
    select
        audience.*,
        targets.target,
        if(targets.target = 'profit', audience.profit, audience.outcome) as promised,
        if(targets.target = 'profit', arms.mean_profit, arms.mean_outcome) as mean,
        if(targets.target = 'profit', arms.mean_square_profit, arms.mean_square_outcome) as mean_square,
        audience.clients * if(arms.arm = 0, {{ holdout }}, 1 - {{ holdout }}) as side_clients,
        if(
            targets.outcome_is_conversion,
            (targets.outcome_offset + targets.outcome_sign * audience.baseline + if(arms.arm = 0, 0, audience.outcome)) / arms.mean_outcome,
            1e0
        ) as scale
    from audience
    inner join arms on audience.offer = arms.label or arms.arm = 0
    cross join {{ ref('uplift_targets') }} as targets
),

errors as (
    select
        model_id,
        offer,
        target,
        clients,
        expected_spend,
        promised,
        case
            when min(side_clients) >= 1 then sqrt(sum(greatest(0, scale * mean_square - power(scale * mean, 2)) / nullif(side_clients, 0)))
        end as standard_error
    from sides
    group by model_id, offer, target, clients, expected_spend, promised
),

detection as (
    select
        errors.*,
        {{ uplift.z_for_power() }} * errors.standard_error * case
            when clusters.offer is null then 1
            when clusters.clusters * {{ holdout }} >= 2
                then
                    sqrt(1 + (clusters.size - 1) * coalesce(effects.correlation_in_unit, 0))
                    * {{ uplift.widening('(clusters.clusters * %s - 1)' % holdout) }}
        end as detectable
    from errors
    inner join arms on errors.offer = arms.label
    left join effects on arms.arm = effects.offer_arm and errors.target = effects.target
    left join clusters on errors.offer = clusters.offer
)

select
    offer,
    target,
    clients,
    cast(round(clients * {{ holdout }}) as bigint) as holdout_clients,
    expected_spend,
    promised,
    detectable,
    cast(ceil(clients * power(detectable / if(abs(promised) > 1e-4 * detectable, promised, null), 2)) as bigint) as clients_needed,
    model_id
from detection

{% if uplift.is_first_test() %}
    union all

    select * from {{ ref('uplift_first_test') }}
{% endif %}
-- depends_on: {{ ref('uplift_clients') }}
