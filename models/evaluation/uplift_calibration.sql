{% set plan = uplift.plan() %}

with ranked as (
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
    {% for binned_by in ['score'] + (['truth'] if plan.true_effect else []) %}
        {{ 'union all' if not loop.first }}
        select
            ranked.*,
            '{{ binned_by }}' as binned_by,
            {{ 'ranked' if binned_by == 'score' else 'true_bins' }}.bin as tenth
        from ranked
        {% if binned_by == 'truth' %}
            inner join true_bins on ranked.offer = true_bins.offer and ranked.truth = true_bins.truth
        {% endif %}
        where ranked.learner <> 'oracle'
    {% endfor %}
),

clients as (
    {{ uplift.per_client('binned', 'model_id, offer, target, learner, binned_by, tenth', {
        'row_count': '1',
        'treated': 'treated',
        'control': 'control',
        'g': 'g',
        'score': 'score',
        'with_score': 'score is not null',
        'truth': 'truth',
        'with_truth': 'truth is not null',
    }, plan) }}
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
        case when sum(treated) > 0 and sum(control) > 0 then {{ uplift.mean('g', 'row_count') }} end as observed,
        {{ uplift.standard_error('g', 'row_count') }} as standard_error,
        case
            when sum(treated) = 0 then 'No held-out client in this bin got the offer.'
            when sum(control) = 0 then 'No held-out client in this bin was in the control.'
        end as reason
    from clients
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
