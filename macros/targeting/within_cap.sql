{#
    The `columns` of those `steps` that fit a cap. In each `part`, steps are taken by `priority` until
    their `size` would pass what is `allowed`, which is NULL for no cap. The four are expressions.
#}
{% macro within_cap(steps, columns, priority, size, part, allowed) %}
    {%- set listed = columns | join(', ') %}
    with ranked as (
        -- The slack absorbs rounding, so that a budget of 100 buys 1,000 sends at 0.1.
        select {{ listed }}, {{ priority }} as priority, {{ size }} as step_cost, {{ part }} as part, {{ allowed }} * (1 + 1e-12) as allowed
        from {{ steps }}
    ),

    cells as (select *, {{ uplift.cell_of('priority') }} as cell from ranked),

    last_cells as (
        select part, max(cell) as cell, min(spent_before) as spent_before
        from ({{ uplift.running_total('cells', cell='part, allowed, cell', part='part') }}) as totals
        where spent > allowed
        group by part
    ),

    -- Only the cell in which a cap falls is sorted. It may hold every client, so a draw splits ties into lots.
    last_steps as (
        select cells.*, last_cells.spent_before, {{ uplift.draw('client_id', 'tie') }} as tie_break,
            floor({{ uplift.draw('client_id', 'tie') }} * 1024) as lot
        from cells
        inner join last_cells on cells.part = last_cells.part and cells.cell = last_cells.cell
    ),

    lots as ({{ uplift.running_total('last_steps', cell='part, priority, lot', order='priority desc, lot', part='part') }}),

    placed as (
        select last_steps.*, last_steps.spent_before + lots.spent_before + sum(last_steps.step_cost) over (
            partition by last_steps.part, last_steps.priority, last_steps.lot
            order by last_steps.tie_break, last_steps.client_id rows between unbounded preceding and current row
        ) as spent
        from last_steps
        inner join lots on last_steps.part = lots.part and last_steps.priority = lots.priority and last_steps.lot = lots.lot
    )

    select {{ listed }} from cells
    left join last_cells on cells.part = last_cells.part
    where cells.cell > coalesce(last_cells.cell, -1e18)
    union all
    select {{ listed }} from placed where spent <= allowed
{% endmacro %}
