{% set caps = uplift.caps() %}
{# The slack absorbs rounding, so that a budget of 100 buys 1,000 sends at 0.1. #}
{% set budget, head_count = uplift.cap(caps.budget) ~ ' * (1 + 1e-12)', uplift.cap(caps.head_count) %}

with options as {{ uplift.not_materialized() }} (
    select * from ({{ uplift.options(ref('uplift_scores')) }}) as options
    where {{ 'false' if caps.is_held_back else 'true' }}
),

hull as (
    select
        *,
        {{ uplift.cell_of('priority') }} as cell
    from ({{ uplift.steps('options', caps) }}) as steps
),

{% if caps.budget is none and caps.head_count is none %}
    cut as (select * from hull)
{% else %}
    running_total as ({{ uplift.running_total('hull') }}),

    last_cell as (
        select * from running_total
        where spent > {{ budget }} or taken > {{ head_count }}
        order by cell desc
        limit 1
    ),

    -- Only the cell in which a cap falls is sorted. It may hold every client, so a draw splits ties into lots.
    last_steps as (
        select
            *,
            {{ uplift.draw('client_id', 'tie') }} as tie_break,
            floor({{ uplift.draw('client_id', 'tie') }} * 1024) as lot
        from hull
        where cell = (select max(last_cell.cell) from last_cell)
    ),

    lots as ({{ uplift.running_total('last_steps', cell='priority, lot', order='priority desc, lot') }}),

    placed as (
        select
            last_steps.*,
            last_cell.spent_before + lots.spent_before + (sum(last_steps.step_cost) over in_lot) as spent,
            last_cell.taken_before + lots.taken_before + (count(*) over in_lot) as taken
        from last_steps
        inner join lots on last_steps.priority = lots.priority and last_steps.lot = lots.lot
        cross join last_cell
        window in_lot as (
            partition by last_steps.priority, last_steps.lot
            order by last_steps.tie_break, last_steps.client_id
            rows between unbounded preceding and current row
        )
    ),

    steps_taken as (
        select client_id, offer, gain, cost, profit_uplift, uplift, baseline, model_id from hull
        where cell > coalesce((select max(last_cell.cell) from last_cell), -1e18)
        union all
        select client_id, offer, gain, cost, profit_uplift, uplift, baseline, model_id from placed
        where spent <= {{ budget }} and taken <= {{ head_count }}
    ),

    -- A client's highest step replaces those below it.
    cut as ({{ uplift.best_per_client('steps_taken', 'gain', caps.offers) }})
{% endif %}

select
    client_id,
    offer,
    profit_uplift as expected_profit,
    cost as expected_cost,
    uplift as expected_uplift,
    baseline,
    model_id
from cut
