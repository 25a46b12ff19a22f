{#
    Each client's best option when a unit of cost has a `price`. The price varies by 0.1% between
    clients, so that identical clients change offer one by one and not all at once.
#}
{% macro best_at_price(options, price, plan) %}
    {%- set priced %}(
        select
            *,
            gain - {{ uplift.number(price) }} * (1 + 1e-3 * {{ uplift.quick_draw('client_id') }}) * cost as priority,
            cost as step_cost
        from {{ options }} as options
    ){% endset %}
    {{ uplift.best_per_client('(select * from ' ~ priced ~ ' as priced where priority > 0)', 'priority', plan) }}
{% endmacro %}


{# The least price at which the best `head_count` clients fit the budget, by bisection. #}
{% macro price_of_budget(options, budget, head_count, plan) %}
    {% if not uplift.is_building() or uplift.spend_at_price(options, 0, head_count, plan) <= budget %}
        {% do return(0) %}
    {% endif %}
    {% set typical = uplift.rows('select sum(gain) / sum(cost) as price from ' ~ options ~ ' as options')[0].price | float %}
    {# Searching t in (0, 1), with the price at t / (1 - t), covers every price. #}
    {% set search = namespace(low=0.0, high=1.0) %}
    {% for _ in range(20) %}
        {% set middle = (search.low + search.high) / 2 %}
        {% if uplift.spend_at_price(options, typical * middle / (1 - middle), head_count, plan) <= budget %}
            {% set search.high = middle %}
        {% else %}
            {% set search.low = middle %}
        {% endif %}
    {% endfor %}
    {# This end overspends by a hair, which `take_best` trims. #}
    {% do return(typical * search.low / (1 - search.low)) %}
{% endmacro %}


{% macro spend_at_price(options, price, head_count, plan) %}
    {% set query %}
        with cells as (
            select {{ uplift.priority_cell('priority') }} as cell, sum(cost) as cost, count(*) as clients
            from ({{ uplift.best_at_price(options, price, plan) }}) as best
            group by 1
        ),

        running as (
            select *, sum(clients) over (order by cell desc) as taken from cells
        )

        select coalesce(sum(cost * {{ uplift.part_before(head_count, '(taken - clients)', 'taken') }}), 0) as spend
        from running
    {% endset %}
    {% do return(uplift.rows(query)[0].spend | float) %}
{% endmacro %}
