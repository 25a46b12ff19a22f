{% set plan = uplift.plan() %}
{% set names = plan.learners + plan.compare | map(attribute='name') | list %}
{% set best_first = 'partition by ranking order by score desc nulls last' %}

with heldout as (
    select * from {{ ref('uplift_dr_scores') }}
    where is_test and supported
),

learners as (
    {{ uplift.inline_rows(
        {'learner_number': 'int', 'learner': 'string'},
        zip(range(-1, names | length), ['oracle'] + names) | list,
    ) }}
),

-- The sort is the costly step, so one number stands in for all the text while it runs.
rankings as (
    select
        effects.model_id,
        effects.offer,
        effects.target,
        learners.*,
        cast(row_number() over (order by effects.offer, effects.target, learners.learner) as int) as ranking
    from {{ ref('uplift_effects') }} as effects cross join learners
    where learners.learner <> 'ipc' or effects.target = 'profit' or learners.learner_number = 0
),

scored as (
    select
        rankings.ranking,
        {{ 'heldout.client_id' if plan.clients_recur else 'cast(null as int)' }} as client_id,
        heldout.treated,
        heldout.control,
        heldout.g,
        heldout.truth,
        case rankings.learner_number
            when -1 then heldout.truth
            {% for name in names %}
                when {{ loop.index0 }} then heldout.score_{{ loop.index0 }}
            {% endfor %}
        end as score
    from heldout
    inner join rankings on heldout.offer = rankings.offer and heldout.target = rankings.target
    where rankings.learner <> 'oracle' or heldout.truth is not null
),

-- A window's frame takes in all ties, so they share one place whatever the row order.
placed as (
    select
        *,
        rank() over ({{ best_first }}) - 1 as rows_above,
        count(*) over ({{ best_first }}) as rows_through,
        count(*) over ({{ best_first }} rows between unbounded preceding and unbounded following) as row_count,
        sum(g) over ({{ best_first }}) - sum(g) over ({{ best_first }} range between current row and current row) / 2 as g_above
    from scored
)

select
    placed.*,
    rankings.model_id,
    rankings.offer,
    rankings.target,
    rankings.learner
from placed
inner join rankings on placed.ranking = rankings.ranking
