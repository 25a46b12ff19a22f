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

-- Of vast evidence, a weighted sample stands for the large arms. The small ones decide the intervals.
shares as (
    select
        offer,
        target,
        treated - control as side,
        least(1e0, 5e5 / (select count(*) from {{ ref('uplift_offers') }}) / count(*)) as share
    from {{ ref('uplift_dr_scores') }}
    group by offer, target, treated - control
),

heldout as (
    select
        evidence.*,
        evidence.row_weight / shares.share as weight
    from {{ ref('uplift_dr_scores') }} as evidence
    inner join shares
        on evidence.offer = shares.offer and evidence.target = shares.target and evidence.treated - evidence.control = shares.side
    where {{ uplift.quick_draw('evidence.row_key') }} <= shares.share
),

-- The sort is the costly step, so one number stands in for all the text.
scored as (
    select
        rankings.ranking,
        heldout.fold,
        heldout.row_key,
        heldout.unit_key,
        heldout.weight,
        heldout.treated,
        heldout.control,
        heldout.g,
        heldout.truth,
        case
            when rankings.learner = 'oracle' then heldout.truth
            else {{ uplift.element('heldout.scores', 'rankings.position') }} - if(rankings.is_learner, heldout.send_cost, 0)
        end as score
    from heldout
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
