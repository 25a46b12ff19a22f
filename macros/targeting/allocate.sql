{#
    Chooses at most one option for each client. `options` is a relation or subquery with
    `client_id`, `offer`, `gain` and `cost`; its other columns pass through. A cap may be none.
#}
{% macro allocate(options, budget, head_count, plan) %}
    {%- set worthwhile = '(select * from ' ~ options ~ ' as options where gain > 0)' %}
    {%- if budget is none and head_count is none %}
        {{ uplift.best_per_client(worthwhile, 'gain', plan) }}
    {%- elif head_count is none %}
        {{ uplift.best_per_client('(' ~ uplift.take_best(uplift.hull_steps(worthwhile, plan), budget, none) ~ ')', 'gain', plan) }}
    {%- else %}
        {%- set price = uplift.price_of_budget(worthwhile, budget, head_count, plan) if budget is not none else 0 %}
        {{ uplift.take_best(uplift.best_at_price(worthwhile, price, plan), budget, head_count) }}
    {%- endif %}
{% endmacro %}


{% macro best_per_client(options, value, plan) %}
    {%- if plan.offers | length == 1 %}
        select * from {{ options }} as options
    {%- else %}
        select * from (
            -- With one key, DuckDB keeps each client's best row and does not sort.
            select *, row_number() over (partition by client_id order by (-{{ value }}, cost, offer)) as preference
            from {{ options }} as options
        ) as preferences
        where preference = 1
    {%- endif %}
{% endmacro %}


{# Steps of nearly equal priority share a cell, so that running totals need no window over all clients. #}
{% macro priority_cell(priority) -%}
    floor(asinh({{ priority }} * 1e9) * 1000)
{%- endmacro %}


{# The `steps` (a query with `priority` and `step_cost`) from the top down, while they fit both caps. #}
{% macro take_best(steps, budget, head_count) %}
    {#- The slack absorbs rounding, so that a budget of 100 buys 1,000 sends at 0.1. #}
    {%- set fits = 'spent <= ' ~ uplift.number(1e300 if budget is none else budget * (1 + 1e-12))
        ~ ' and taken <= ' ~ uplift.number(1e300 if head_count is none else head_count) %}
    {%- set tie_break = uplift.draw('client_id', 'tie') %}
    with steps as (
        select *, {{ uplift.priority_cell('priority') }} as cell from ({{ steps }}) as unranked
    ),

    cells as (
        select
            cell,
            sum(step_cost) as cell_cost,
            count(*) as cell_size,
            sum(sum(step_cost)) over (order by cell desc) as spent,
            sum(count(*)) over (order by cell desc) as taken
        from steps
        group by cell
    ),

    last_cell as (
        select cell, spent - cell_cost as spent_before, taken - cell_size as taken_before
        from cells
        where not ({{ fits }})
        order by cell desc
        limit 1
    ),

    -- Where scores are constant, one cell holds every client. A draw splits ties into small lots.
    last_steps as (
        select *, floor({{ tie_break }} * 1024) as lot from steps
        where cell = (select max(cell) from last_cell)
    ),

    lots as (
        select
            priority,
            lot,
            sum(sum(step_cost)) over (order by priority desc, lot) - sum(step_cost) as spent_before,
            sum(count(*)) over (order by priority desc, lot) - count(*) as taken_before
        from last_steps
        group by priority, lot
    ),

    running as (
        select
            last_steps.*,
            last_cell.spent_before + lots.spent_before + (sum(last_steps.step_cost) over in_lot) as spent,
            last_cell.taken_before + lots.taken_before + (count(*) over in_lot) as taken
        from last_steps
        inner join lots on last_steps.priority = lots.priority and last_steps.lot = lots.lot
        cross join last_cell
        window in_lot as (
            partition by last_steps.priority, last_steps.lot
            order by {{ tie_break }}, client_id
            rows between unbounded preceding and current row
        )
    )

    select *, 0 as lot, 0e0 as spent, 0 as taken from steps
    where cell > coalesce((select max(cell) from last_cell), -1e18)
    union all
    select * from running
    where {{ fits }}
{% endmacro %}
