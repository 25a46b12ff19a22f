{% set recipe = uplift.plan().recipe %}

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
        'size': 'weight',
        'g': 'weight * g',
        'qini': 'weight * g * lead_on_random',
        'influence': 'weight * influence',
        'over_chosen': 'weight * g * (lead_on_random - chosen_lead_on_random)',
        'paired_influence': 'weight * (influence - chosen_influence)',
        'scored_with_truth': 'if(score - truth is not null, weight, 0)',
        'squared_error': 'weight * power(score - truth, 2)',
        'absolute_error': 'weight * abs(score - truth)',
        'truth': 'weight * truth',
        'true_qini': 'weight * truth * lead_on_random',
    }) }}
),

means as (
    select
        model_id,
        offer,
        target,
        learner,
        is_chosen,
        {{ uplift.mean('g', 'size') }} as effect,
        {{ uplift.mean('qini', 'size') }} as qini,
        {{ uplift.heldout_error('influence', 'size', recipe) }} as standard_error,
        {{ uplift.mean('over_chosen', 'size') }} as over_chosen,
        {{ uplift.heldout_error('paired_influence', 'size', recipe) }} as paired_error,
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
