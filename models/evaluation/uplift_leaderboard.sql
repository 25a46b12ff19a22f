with placed as (
    select
        *,
        5e-1 - (rows_above + rows_through) / (2e0 * row_count) as lead_on_random
    from {{ ref('uplift_ranked') }}
    where learner <> 'oracle'
),

-- A row sways the Qini by its own g, and by pushing every row below it down one place.
units as (
    {{ uplift.per_unit('placed', 'model_id, offer, target, learner, is_chosen', {
        'row_count': '1',
        'g': 'g',
        'qini': 'g * lead_on_random',
        'influence': 'g * lead_on_random + g_above / row_count',
        'scored_with_truth': 'score - truth is not null',
        'squared_error': 'power(score - truth, 2)',
        'absolute_error': 'abs(score - truth)',
        'truth': 'truth',
        'true_qini': 'truth * lead_on_random',
    }) }}
),

means as (
    select
        model_id,
        offer,
        target,
        learner,
        is_chosen,
        {{ uplift.mean('g', 'row_count') }} as effect,
        {{ uplift.mean('qini', 'row_count') }} as qini,
        {{ uplift.standard_error('influence', 'row_count') }} as standard_error,
        sqrt({{ uplift.mean('squared_error', 'scored_with_truth') }}) as true_rmse,
        {{ uplift.mean('absolute_error', 'scored_with_truth') }} as true_mae,
        case when sum(truth) > 0 then 5e-1 + sum(true_qini) / sum(truth) end as true_auuc,
        cast(sum(row_count) as bigint) as heldout_rows
    from units
    group by model_id, offer, target, learner, is_chosen
)

select
    offer,
    target,
    learner,
    qini + effect / 2 as auuc,
    qini,
    {{ uplift.interval('qini', 'standard_error', 'qini_') }},
    coalesce(qini > {{ uplift.z_95() }} * standard_error, false) as beats_random,
    true_rmse,
    true_mae,
    true_auuc,
    is_chosen,
    heldout_rows,
    model_id
from means
