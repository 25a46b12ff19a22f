{{ config(enabled=uplift.is_training()) }}

{% set plan = uplift.plan() %}
{% set best_first = 'partition by ranking order by score desc nulls last' %}

with rankings as ({{ uplift.ranking_rows(plan) }}),

-- The sort is the costly step, so one number stands in for all the text.
scored as (
    select
        rankings.ranking,
        {{ 'heldout.client_id' if plan.clients_recur else 'cast(null as int)' }} as client_id,
        heldout.treated,
        heldout.control,
        heldout.g + rankings.send_cost as g,
        heldout.truth,
        case rankings.learner_number
            when -1 then heldout.truth
            {% for learner in plan.learners %}
                when {{ loop.index0 }} then heldout.score_{{ loop.index0 }} + rankings.send_cost
            {% endfor %}
            {% for number in range(plan.learners | length, plan.learners | length + plan.compare | length) %}
                when {{ number }} then heldout.score_{{ number }}
            {% endfor %}
        end as score
    from {{ ref('uplift_dr_scores') }} as heldout
    inner join rankings on heldout.offer = rankings.offer and heldout.target = rankings.target
    where heldout.is_test and heldout.supported and (rankings.learner_number >= 0 or heldout.truth is not null)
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
    fit.model_id
from placed cross join {{ ref('uplift_fit') }} as fit
