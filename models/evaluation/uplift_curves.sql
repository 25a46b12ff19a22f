{% set allowance = uplift.fold_allowance(uplift.plan().recipe) %}

with effects as (select * from {{ ref('uplift_effects') }}),

-- Rows within one per cent of the ranking merge. Ties that straddle a per cent stay a block of their own.
blocks as (
    select
        offer,
        target,
        learner,
        sum(sum(weight)) over (partition by offer, target, learner) as all_rows,
        bool_or(is_chosen) as is_chosen,
        min(rows_above * 100e0 / row_count) as block_start,
        max(rows_through * 100e0 / row_count) as block_end,
        sum(weight) as size,
        sum(weight * g) as g,
        sum(weight * truth) as truth,
        sum(weight * weight) as w2,
        sum(weight * weight * g) as w2_g,
        sum(weight * weight * g * g) as w2_g2
    from {{ ref('uplift_ranked') }}
    where learner is not null
    group by offer, target, learner, fold, floor(rows_above * 100e0 / row_count), ceil(rows_through * 100e0 / row_count)
),

cut as (
    select
        blocks.*,
        percents.id as per_cent,
        {{ uplift.part_before('percents.id', 'blocks.block_start', 'blocks.block_end') }} as taken,
        cast(blocks.block_end > percents.id - 5 and blocks.block_start < percents.id + 5 as int) as is_near
    from blocks cross join range(0, 101) as percents (id)
),

sums as (
    select
        offer,
        target,
        learner,
        is_chosen,
        all_rows,
        per_cent / 100e0 as share,
        sum(taken * g) / all_rows as gain,
        sum(is_near * g) / sum(is_near * size) as slope,
        sum(w2) as w2,
        sum(taken * w2) as taken_w2,
        sum(taken * w2_g) as taken_w2_g,
        sum(taken * taken * w2) as taken2_w2,
        sum(taken * taken * w2_g) as taken2_w2_g,
        sum(taken * taken * w2_g2) as taken2_w2_g2,
        case when sum(truth) > 0 then sum(taken * truth) / sum(truth) end as true_share
    from cut
    group by offer, target, learner, is_chosen, all_rows, per_cent
),

-- A row that enters the top share pushes out one at the cut, so its sway is g less the curve's slope there.
-- The variance is the sum of its squared, weighted gaps to the mean sway, multiplied out.
points as (
    select
        offer,
        target,
        learner,
        is_chosen,
        share,
        gain,
        true_share,
        greatest(
            0,
            taken2_w2_g2 - 2 * slope * taken2_w2_g + slope * slope * taken2_w2
            - 2 * (gain - slope * share) * (taken_w2_g - slope * taken_w2) + power(gain - slope * share, 2) * w2
        ) / power(all_rows, 2) as variance
    from sums
),

with_random as (
    select * from points
    union all
    select
        whole.offer,
        whole.target,
        'random' as learner,
        false as is_chosen,
        percents.id / 100e0 as share,
        percents.id / 100e0 * whole.gain as gain,
        percents.id / 100e0 * whole.true_share as true_share,
        power(percents.id / 100e0, 2) * whole.variance as variance
    from points as whole cross join range(0, 101) as percents (id)
    where whole.share = 1 and whole.is_chosen
)

select
    with_random.offer,
    with_random.target,
    with_random.learner,
    with_random.share,
    with_random.gain,
    {{ uplift.interval('with_random.gain', allowance ~ ' * sqrt(with_random.variance * effects.design_effect)') }},
    with_random.true_share,
    effects.model_id
from with_random
inner join effects on with_random.offer = effects.offer and with_random.target = effects.target
