{% set plan = uplift.plan() %}
{% set worthwhile %}(
    select 'clients' as population, concat('c', cast(client_id as string)) as client_id, offer, gain, cost, gain as earned
    from {{ uplift.client_options(ref('uplift_sample_scores'), plan) }} as options
    where gain > 0
    union all
    select 'heldout' as population, concat('h', client_id) as client_id, offer, gain, cost, g as earned
    from {{ ref('uplift_heldout_options') }}
    where gain > 0 and supported
){% endset %}

with hull as ({{ uplift.hull_steps(worthwhile, plan) }}),

sizes as (
    select
        (
            select count(*) / {{ plan.offers | length }}e0 from {{ ref('uplift_sample_scores') }}
            where eligible
        ) as sampled,
        (
            select count(*) / {{ plan.offers | length }}e0 from {{ ref('uplift_scores') }}
            where eligible
        ) as eligible,
        (select count(*) / {{ plan.offers | length }}e0 from {{ ref('uplift_heldout_options') }}) as heldout,
        (select max(design_effect) from {{ ref('uplift_effects') }}) as design_effect
),

steps as (
    select
        population,
        {{ uplift.priority_cell('priority') }} as cell,
        step_cost,
        earned,
        {{ 'lag(earned) over (partition by client_id order by cost)' if plan.offers | length > 1 else 'cast(null as double)' }}
            as earned_before
    from hull
),

-- Both populations are scaled to the number of eligible clients.
cells as (
    select
        steps.population,
        steps.cell,
        max(sizes.eligible / if(steps.population = 'clients', sizes.sampled, sizes.heldout)) as scale,
        sum(steps.step_cost) as cost,
        count_if(steps.earned_before is null) as clients,
        sum(steps.earned - coalesce(steps.earned_before, 0)) as earned,
        sum(power(steps.earned, 2) - power(coalesce(steps.earned_before, 0), 2)) as earned_squared
    from steps cross join sizes
    group by steps.population, steps.cell
),

running as (
    select
        *,
        scale * (sum(cost) over (partition by population order by cell desc) - cost) as spent_before,
        scale * sum(cost) over (partition by population order by cell desc) as spent
    from cells
),

levels as (
    select distinct twentieths.id / 20e0 * most.spend as spend
    from (
        select coalesce(max(spent), 0) as spend from running
        where population = 'clients'
    ) as most cross join range(0, 21) as twentieths (id)
),

cut as (
    select
        levels.spend,
        running.*,
        {{ uplift.part_before('levels.spend', 'running.spent_before', 'running.spent') }} as taken
    from levels
    left join running on true
),

totals as (
    select
        spend,
        sum(if(population = 'clients', taken * scale * clients, 0)) as clients,
        sum(if(population = 'clients', taken * scale * earned, 0)) as expected,
        sum(if(population = 'heldout', taken * earned, 0)) as earned,
        sum(if(population = 'heldout', taken * earned_squared, 0)) as earned_squared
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
    '{{ plan.targets | last }}' as target,
    estimates.expected,
    estimates.estimate,
    {{ uplift.interval('estimates.estimate', 'estimates.standard_error') }},
    active_model.model_id
from estimates cross join {{ ref('uplift_active_model') }} as active_model
