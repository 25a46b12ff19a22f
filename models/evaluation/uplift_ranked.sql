{% set plan = uplift.plan() %}
{% set names = plan.learners + plan.compare | map(attribute='name') | list %}
{% set best_first = 'partition by offer, target, learner order by score desc nulls last' %}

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

scored as (
    select
        heldout.model_id,
        heldout.offer,
        heldout.target,
        heldout.client_id,
        heldout.treated,
        heldout.control,
        heldout.g,
        heldout.truth,
        learners.learner,
        case learners.learner_number
            when -1 then heldout.truth
            {% for name in names %}
                when {{ loop.index0 }} then heldout.score_{{ loop.index0 }}
            {% endfor %}
        end as score
    from heldout cross join learners
    where
        (learners.learner <> 'oracle' or heldout.truth is not null)
        and (learners.learner <> 'ipc' or heldout.target = 'profit' or learners.learner_number = 0)
)

-- A window's frame takes in all ties, so they share one place whatever the row order.
select
    *,
    rank() over ({{ best_first }}) - 1 as rows_above,
    count(*) over ({{ best_first }}) as rows_through,
    count(*) over ({{ best_first }} rows between unbounded preceding and unbounded following) as row_count,
    sum(g) over ({{ best_first }}) - sum(g) over ({{ best_first }} range between current row and current row) / 2 as g_above
from scored
