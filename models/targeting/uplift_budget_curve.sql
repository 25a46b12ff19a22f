{% set recipe = uplift.plan().recipe %}
{% set caps = uplift.caps() %}
{% set offers = caps.scored_offers | length %}

with heldout as (select * from {{ ref('uplift_heldout_options') }}),

sizes as (
    select
        (select count(*) / {{ offers or 1 }}e0 from {{ ref('uplift_sample_options') }}) as sampled,
        {{ uplift.number(caps.counts.reached) }} as eligible,
        nullif(sum(size), 0) as heldout,
        sum(size * size) as squared_sizes,
        (select max(effects.design_effect) from {{ ref('uplift_effects') }} as effects) as design_effect
    from heldout
    where is_usual
),

sampled_options as (
    select
        *,
        gain as g,
        1e0 as weight,
        1e0 as size
    from {{ ref('uplift_sample_options') }}
    where is_worthwhile
),

heldout_options as (
    select * from heldout
    where is_eligible and gain > 0
),

{% for rows in ['sampled', 'heldout'] %}
    {{ rows }}_hull as (
        select
            *,
            {{ uplift.cell_of('priority') }} as cell,
            {{ uplift.on_step_before('g', offers) }} as g_before
        from ({{ uplift.hull(rows ~ '_options', offers) }}) as steps
    ),

    {{ rows }}_running_total as ({{ uplift.running_total(rows ~ '_hull', 'weight') }}),

    -- Scaled to the number of eligible clients.
    {{ rows }}_cells as (
        select
            '{{ rows }}' as population,
            sizes.eligible / sizes.{{ rows }} as scale,
            running_total.spent_before,
            running_total.spent,
            count_if(hull.g_before is null) as clients,
            sum(hull.weight * (hull.g - coalesce(hull.g_before, 0))) as earned,
            sum(hull.weight * hull.size * (hull.g - coalesce(hull.g_before, 0))) as earned_by_size,
            sum(hull.weight * hull.weight * (power(hull.g, 2) - power(coalesce(hull.g_before, 0), 2))) as earned_squared
        from {{ rows }}_hull as hull
        inner join {{ rows }}_running_total as running_total on hull.cell = running_total.cell
        cross join sizes
        group by hull.cell, running_total.spent_before, running_total.spent, sizes.eligible, sizes.{{ rows }}
    ),
{% endfor %}

cells as (
    select * from sampled_cells
    union all
    select * from heldout_cells
),

ends as (
    select
        (select coalesce(max(scale * spent), 0) from sampled_cells) as most,
        (select sum(audience.expected_cost) from {{ ref('uplift_audience') }} as audience) as planned
),

named_levels as (
    select
        twentieths.id / 20e0 * ends.most as spend,
        cast(null as double) as times_audience
    from ends cross join range(0, 21) as twentieths (id)
    union all
    select
        power(2, doublings.id) * ends.planned as spend,
        power(2, doublings.id) as times_audience
    from ends cross join range(-1, 2) as doublings (id)
    where ends.planned > 0 and power(2, doublings.id) * ends.planned < ends.most * (1 - 1e-9)
),

levels as (
    select
        spend,
        max(times_audience) as times_audience
    from named_levels
    group by spend
),

cut as (
    select
        levels.*,
        cells.*,
        {{ uplift.part_before('levels.spend', '(cells.scale * cells.spent_before)', '(cells.scale * cells.spent)') }} as part
    from levels
    left join cells on true
),

totals as (
    select
        spend,
        times_audience,
        sum(if(population = 'sampled', part * scale * clients, 0)) as clients,
        sum(if(population = 'sampled', part * scale * earned, 0)) as expected,
        sum(if(population = 'heldout', part * earned, 0)) as earned,
        sum(if(population = 'heldout', part * earned_by_size, 0)) as earned_by_size,
        sum(if(population = 'heldout', part * earned_squared, 0)) as earned_squared
    from cut
    group by spend, times_audience
),

estimates as (
    select
        totals.*,
        sizes.eligible / sizes.heldout * totals.earned as estimate,
        sizes.eligible / sizes.heldout * {{ uplift.fold_allowance(recipe) }} * sqrt(sizes.design_effect * greatest(
            0,
            totals.earned_squared - 2 * totals.earned_by_size * totals.earned / sizes.heldout
            + sizes.squared_sizes * power(totals.earned / sizes.heldout, 2)
        )) as standard_error
    from totals cross join sizes
)

select
    estimates.spend,
    cast(round(estimates.clients) as bigint) as clients,
    targets.target,
    estimates.expected,
    estimates.estimate,
    {{ uplift.interval('estimates.estimate', 'estimates.standard_error') }},
    estimates.times_audience,
    active_model.model_id
from estimates
inner join {{ ref('uplift_targets') }} as targets on targets.decides_audience
cross join {{ ref('uplift_active_model') }} as active_model
