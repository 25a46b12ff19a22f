{% macro best_per_client(options, value, offers) %}
    {%- if offers <= 1 %}
        select * from {{ options }}
    {%- else %}
        select * from (
            -- With one key, DuckDB keeps each client's best row and does not sort.
            select *, row_number() over (partition by client_id order by (-{{ value }}, cost, offer)) as preference
            from {{ options }}
        ) as preferences
        where preference = 1
    {%- endif %}
{% endmacro %}


{#
    Each client's upper concave hull of offers, as in maq (Sverdrup, Wu, Athey and Wager). A step's
    priority is what it gains per unit of its cost.
#}
{% macro hull(options, offers) %}
    {%- set from_nothing = 'case when offers.cost > 1e-200 then offers.gain / offers.cost else 1e250 end' %}
    {%- if offers <= 1 %}
        select offers.*, {{ from_nothing }} as priority, offers.cost as step_cost
        from {{ options }} as offers
    {%- else %}
        -- The hull runs from the offer with the best return to the one that gains most. Only those between need sorting.
        with between_ends as (
            select options.*
            from {{ options }} as options
            inner join (
                select client_id, max_by(cost, {{ from_nothing }}) as first_cost, max_by(cost, gain) as last_cost
                from {{ options }} as offers
                group by client_id
            ) as ends on options.client_id = ends.client_id
            where options.cost between least(ends.first_cost, ends.last_cost) and ends.last_cost
        ),

        running_best as (
            select
                *,
                max(gain) over (
                    partition by client_id order by cost, gain desc, offer rows between unbounded preceding and 1 preceding
                ) as best_cheaper_gain
            from between_ends
        ),

        frontier as (
            select * from running_best
            where gain > coalesce(best_cheaper_gain, 0)
        ),

        slopes as (
            select
                offers.client_id,
                offers.offer,
                min(case
                    when others.cost < offers.cost then least({{ from_nothing }}, (offers.gain - others.gain) / (offers.cost - others.cost))
                    else {{ from_nothing }}
                end) as slope_in,
                max(case when others.cost > offers.cost then (others.gain - offers.gain) / (others.cost - offers.cost) else 0e0 end) as slope_out
            from frontier as offers
            inner join frontier as others on offers.client_id = others.client_id
            group by offers.client_id, offers.offer
        )

        select
            frontier.*,
            slopes.slope_in as priority,
            frontier.cost - lag(frontier.cost, 1, 0e0) over (partition by frontier.client_id order by frontier.cost) as step_cost
        from frontier
        inner join slopes on frontier.client_id = slopes.client_id and frontier.offer = slopes.offer
        where slopes.slope_in > slopes.slope_out
    {%- endif %}
{% endmacro %}


{# A column's value on the client's step before this one, or NULL on the first. #}
{% macro on_step_before(column, offers) -%}
    {{ 'lag(' ~ column ~ ') over (partition by client_id order by cost)' if offers > 1 else 'cast(null as double)' }}
{%- endmacro %}
