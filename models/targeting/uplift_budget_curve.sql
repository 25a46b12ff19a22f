{% set offers = uplift.plan().recipe.offers | length %}

with heldout as (
    select * from {{ ref('uplift_dr_scores') }}
    where is_test and decides_audience
),

sizes as (
    select
        (
            select count(*) / {{ offers }}e0 from {{ ref('uplift_sample_scores') }}
            where eligible
        ) as sampled,
        (
            select count(*) / {{ offers }}e0 from {{ ref('uplift_scores') }}
            where eligible
        ) as eligible,
        (select count(*) / {{ offers }}e0 from heldout) as heldout,
        (select max(design_effect) from {{ ref('uplift_effects') }}) as design_effect
),

sampled_options as (
    select
        *,
        gain as earned
    from ({{ uplift.options(ref('uplift_sample_scores')) }}) as options
),

heldout_options as (
    select
        row_key as client_id,
        offer,
        gain,
        cost,
        g as earned
    from heldout
    where supported and gain > 0
),

{% for rows in ['sampled', 'heldout'] %}
    {{ rows }}_hull as (
        select
            *,
            {{ uplift.cell_of('priority') }} as cell,
            {{ uplift.on_step_before('earned', offers) }} as earned_before
        from ({{ uplift.hull(rows ~ '_options', offers) }}) as steps
    ),

    -- Scaled to the number of eligible clients.
    {{ rows }}_cells as (
        select
            '{{ rows }}' as population,
            sizes.eligible / sizes.{{ rows }} as scale,
            running_total.spent_before,
            running_total.spent,
            count_if(hull.earned_before is null) as clients,
            sum(hull.earned - coalesce(hull.earned_before, 0)) as earned,
            sum(power(hull.earned, 2) - power(coalesce(hull.earned_before, 0), 2)) as earned_squared
        from {{ rows }}_hull as hull
        inner join ({{ uplift.running_total(rows ~ '_hull') }}) as running_total on hull.cell = running_total.cell
        cross join sizes
        group by hull.cell, running_total.spent_before, running_total.spent, sizes.eligible, sizes.{{ rows }}
    ),
{% endfor %}

cells as (
    select * from sampled_cells
    union all
    select * from heldout_cells
),

levels as (
    select distinct twentieths.id / 20e0 * most.spend as spend
    from (select coalesce(max(scale * spent), 0) as spend from sampled_cells) as most cross join range(0, 21) as twentieths (id)
),

cut as (
    select
        levels.spend,
        cells.*,
        {{ uplift.part_before('levels.spend', '(cells.scale * cells.spent_before)', '(cells.scale * cells.spent)') }} as part
    from levels
    left join cells on true
),

totals as (
    select
        spend,
        sum(if(population = 'sampled', part * scale * clients, 0)) as clients,
        sum(if(population = 'sampled', part * scale * earned, 0)) as expected,
        sum(if(population = 'heldout', part * earned, 0)) as earned,
        sum(if(population = 'heldout', part * earned_squared, 0)) as earned_squared
    from cut
    group by spend
),

estimates as (
    select
        totals.*,
        sizes.eligible / nullif(sizes.heldout, 0) * totals.earned as estimate,
        sizes.eligible / nullif(sizes.heldout, 0) * sqrt(
            sizes.design_effect * greatest(0, totals.earned_squared - power(totals.earned, 2) / nullif(sizes.heldout, 0))
        ) as standard_error
    from totals cross join sizes
)

select
    estimates.spend,
    cast(round(estimates.clients) as bigint) as clients,
    targets.target,
    estimates.expected,
    estimates.estimate,
    {{ uplift.interval('estimates.estimate', 'estimates.standard_error') }},
    active_model.model_id
from estimates
inner join {{ ref('uplift_targets') }} as targets on targets.decides_audience
cross join {{ ref('uplift_active_model') }} as active_model
