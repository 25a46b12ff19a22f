{% set caps = uplift.caps() %}
{% set rate, wanted = uplift.number(caps.base_rate or 0), uplift.number(caps.wanted_effect or 0) %}
{% set has_clusters = uplift.plan().clients.has_clusters %}

with counts as (
    {% for k in range(1, (caps.offers | length or 1) + 1) %}
        {{ 'union all' if not loop.first }}
        select
            {{ k }} as position,
            count(if(is_drawn and position = {{ k }}, 1, null)) as sent,
            count(if(not is_drawn, 1, null)) as controls,
            coalesce(sum(if(is_drawn and position = {{ k }}, expected_cost, 0)), 0) as expected_spend,
            count(*) as in_test
        from {{ ref('uplift_trials') }}
        where chance_{{ k }} > 0
    {% endfor %}
),

-- How alike a cluster's clients are is not yet known, and so neither is what clusters can detect.
noise as (
    select
        *,
        power({{ uplift.z_for_power() }}, 2) / nullif({{ 0 if has_clusters else 'sent' }}, 0) as of_sent,
        power({{ uplift.z_for_power() }}, 2) / nullif(controls, 0) as of_controls
    from counts
)

select
    offers.offer,
    'outcome' as target,
    noise.sent + noise.controls as clients,
    noise.controls as holdout_clients,
    noise.expected_spend,
    cast(null as double) as promised,
    -- The effect d for which d² = z² (p (1 - p) / controls + (p + d) (1 - p - d) / sent).
    (
        noise.of_sent * (1 - 2 * {{ rate }}) + sqrt(
            power(noise.of_sent * (1 - 2 * {{ rate }}), 2)
            + 4 * (1 + noise.of_sent) * {{ rate }} * (1 - {{ rate }}) * (noise.of_sent + noise.of_controls)
        )
    ) / (2 + 2 * noise.of_sent) as detectable,
    cast(ceil(
        noise.in_test / power({{ wanted }}, 2) * (
            noise.of_controls * {{ rate }} * (1 - {{ rate }})
            + noise.of_sent * greatest(({{ rate }} + {{ wanted }}) * (1 - {{ rate }} - {{ wanted }}), 0)
        )
    ) as bigint) as clients_needed,
    active_model.model_id
from noise
inner join ({{ uplift.live_offers(caps) }}) as offers on noise.position = offers.position
cross join {{ ref('uplift_active_model') }} as active_model
