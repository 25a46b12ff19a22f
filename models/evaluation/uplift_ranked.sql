{# Each fold has its own models, whose scores need not be on one scale. #}
{% set best_first = 'partition by ranking, fold order by score desc nulls last' %}

with rankers as (
    {{ uplift.inline_rows({'position': 'int', 'learner': 'string', 'is_learner': 'boolean', 'rows_of': 'int'}, uplift.plan().rankers) }}
),

rankings as (
    select
        rankers.*,
        offers.offer,
        targets.target,
        row_number() over (order by offers.arm, targets.target, rankers.rows_of, rankers.learner) as ranking,
        dense_rank() over (order by offers.arm, targets.target, rankers.rows_of) as pairing
    from {{ ref('uplift_offers') }} as offers
    cross join {{ ref('uplift_targets') }} as targets
    cross join rankers
    -- Unless it writes the scores, the IPC learner is only about profit.
    where rankers.learner <> 'ipc' or targets.target = 'profit' or rankers.position = 1
),

-- The sort is the costly step, so one number stands in for all the text.
scored as (
    select
        rankings.ranking,
        heldout.fold,
        heldout.row_key,
        heldout.unit_key,
        heldout.row_weight as weight,
        heldout.treated,
        heldout.control,
        heldout.g,
        heldout.truth,
        case
            when rankings.learner = 'oracle' then heldout.truth
            else {{ uplift.element('heldout.scores', 'rankings.position') }} - if(rankings.is_learner, heldout.send_cost, 0)
        end as score
    from {{ ref('uplift_dr_scores') }} as heldout
    inner join rankings on heldout.offer = rankings.offer and heldout.target = rankings.target
    where
        heldout.supported
        and if(rankings.learner = 'oracle', heldout.truth, {{ uplift.element('heldout.scores', 'rankings.rows_of') }}) is not null
),

-- A window's frame takes in all ties, so they share one place whatever the row order.
placed as (
    select
        *,
        {% set ties = best_first ~ ' range between current row and current row' %}
        sum(weight) over ({{ best_first }}) - sum(weight) over ({{ ties }}) as rows_above,
        sum(weight) over ({{ best_first }}) as rows_through,
        sum(weight) over ({{ best_first }} rows between unbounded preceding and unbounded following) as row_count,
        sum(weight * g) over ({{ best_first }}) - sum(weight * g) over ({{ ties }}) / 2 as g_above
    from scored
)

select
    active_model.model_id,
    rankings.offer,
    rankings.target,
    rankings.learner,
    rankings.pairing,
    rankings.position = 1 and rankings.is_learner as is_chosen,
    placed.*
from placed
inner join rankings on placed.ranking = rankings.ranking
cross join {{ ref('uplift_active_model') }} as active_model
