with placed as {{ uplift.not_materialized() }} (
    select
        *,
        5e-1 - (rows_above + rows_through) / (2e0 * row_count) as lead_on_random
    from {{ ref('uplift_ranked') }}
),

-- A row sways the Qini by its own g, and by pushing every row below it down one place.
paired as (
    select
        rivals.*,
        rivals.g * rivals.lead_on_random + rivals.g_above / rivals.row_count as influence,
        chosen.g * chosen.lead_on_random + chosen.g_above / chosen.row_count as chosen_influence,
        chosen.lead_on_random as chosen_lead_on_random
    from placed as rivals
    inner join placed as chosen on rivals.pairing = chosen.pairing and rivals.row_key = chosen.row_key and chosen.is_chosen
    where rivals.learner <> 'oracle'
),

units as (
    {{ uplift.per_unit('paired', 'model_id, offer, target, learner, is_chosen', {
        'row_count': '1',
        'g': 'g',
        'qini': 'g * lead_on_random',
        'influence': 'influence',
        'over_chosen': 'g * (lead_on_random - chosen_lead_on_random)',
        'paired_influence': 'influence - chosen_influence',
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
        {{ uplift.mean('over_chosen', 'row_count') }} as over_chosen,
        {{ uplift.standard_error('paired_influence', 'row_count') }} as paired_error,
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
    over_chosen,
    {{ uplift.interval('over_chosen', 'paired_error', 'over_chosen_') }},
    true_rmse,
    true_mae,
    true_auuc,
    is_chosen,
    heldout_rows,
    model_id
from means
