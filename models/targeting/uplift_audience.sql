{% set caps = uplift.caps() %}
{% set offers = caps.scored_offers | length %}
{% set columns = ['client_id', 'offer', 'gain', 'cost', 'profit_uplift', 'uplift', 'baseline', 'model_id'] %}
{% set priced_columns = columns + ['budget_group', 'surplus', 'stock_left', 'budget_left'] %}

with options as {{ uplift.not_materialized() }} (
    select * from {{ ref('uplift_options') }}
    where is_worthwhile and {{ 'false' if caps.is_held_back else 'true' }}
),

{% if caps.is_priced %}
    priced as (
        select
            options.*,
            stock.remaining as stock_left,
            budgets.remaining as budget_left,
            options.jittered_gain - coalesce(budgets.price, 0) * options.cost - coalesce(stock.price, 0)
            - {{ uplift.number(caps.limits.max_clients | sum(attribute=3)) }} as surplus
        from options
        left join ({{ uplift.limits(caps, 'stock') }}) as stock on options.offer = stock.subject
        left join ({{ uplift.limits(caps, 'budget') }}) as budgets on options.budget_group = budgets.subject
    ),

    -- Prices come from a sample, so each cap is then fitted exactly. Clients with no surplus fill what is left.
    fitted_0 as ({{ uplift.best_per_client('priced', 'surplus', offers) }}),

    {% for kind, priority, size, part, allowed in [
        ('stock', 'surplus', '1e0', 'offer', 'stock_left'),
        ('budget', 'surplus / greatest(cost, 1e-200)', 'cost', 'budget_group', 'budget_left'),
        ('max_clients', 'surplus', '1e0', '0', uplift.cap(caps, 'max_clients')),
    ] if caps.limits[kind] %}
        {{ 'chosen' if loop.last else 'fitted_' ~ loop.index }} as (
            {{ uplift.within_cap('fitted_' ~ loop.index0, priced_columns, priority, size, part, allowed) }}
        ){{ ',' if not loop.last }}
    {% endfor %}
{% elif caps.limits.budget %}
    hull as ({{ uplift.hull('options', offers) }}),

    steps_taken as ({{ uplift.within_cap('hull', columns, 'priority', 'step_cost', '0', uplift.cap(caps, 'budget')) }}),

    -- A client's highest step replaces those below it.
    chosen as ({{ uplift.best_per_client('steps_taken', 'gain', offers) }})
{% elif caps.limits.max_clients %}
    best as ({{ uplift.best_per_client('options', 'gain', offers) }}),

    chosen as ({{ uplift.within_cap('best', columns, 'gain', '1e0', '0', uplift.cap(caps, 'max_clients')) }})
{% else %}
    chosen as ({{ uplift.best_per_client('options', 'gain', offers) }})
{% endif %}

select
    client_id,
    offer,
    profit_uplift as expected_profit,
    cost as expected_cost,
    uplift as expected_uplift,
    baseline,
    model_id
from chosen
