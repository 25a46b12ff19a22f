{% set degrees = uplift.plan().recipe.degrees_of_freedom %}

with ranked as {{ uplift.not_materialized() }} (
    select
        *,
        cast(floor((rows_above + rows_through) * 5e0 / row_count) + 1 as int) as bin
    from {{ ref('uplift_ranked') }}
),

true_bins as (
    select distinct
        offer,
        truth,
        bin
    from ranked
    where learner = 'oracle'
),

binned as (
    select
        *,
        'score' as binned_by,
        bin as tenth
    from ranked
    where learner <> 'oracle'
    union all
    select
        ranked.*,
        'truth' as binned_by,
        true_bins.bin as tenth
    from ranked
    inner join true_bins on ranked.offer = true_bins.offer and ranked.truth = true_bins.truth
    where ranked.learner <> 'oracle'
),

units as (
    {{ uplift.per_unit('binned', 'model_id, offer, target, learner, binned_by, tenth', {
        'row_count': '1',
        'size': 'weight',
        'treated': 'treated',
        'control': 'control',
        'g': 'weight * g',
        'score': 'weight * score',
        'with_score': 'if(score is not null, weight, 0)',
        'truth': 'weight * truth',
        'with_truth': 'if(truth is not null, weight, 0)',
    }) }}
),

bins as (
    select
        model_id,
        offer,
        target,
        learner,
        binned_by,
        tenth as bin,
        cast(sum(row_count) as bigint) as row_count,
        {{ uplift.mean('score', 'with_score') }} as predicted,
        {{ uplift.mean('truth', 'with_truth') }} as true_effect,
        case when sum(treated) > 0 and sum(control) > 0 then {{ uplift.mean('g', 'size') }} end as observed,
        {{ uplift.standard_error('g', 'size', degrees) }} as standard_error,
        case
            when sum(treated) = 0 then 'No held-out client in this bin got the offer.'
            when sum(control) = 0 then 'No held-out client in this bin was in the control.'
        end as reason
    from units
    group by model_id, offer, target, learner, binned_by, tenth
)

select
    offer,
    target,
    learner,
    binned_by,
    bin,
    row_count,
    predicted,
    observed,
    {{ uplift.interval('observed', 'standard_error') }},
    true_effect,
    reason,
    model_id
from bins
