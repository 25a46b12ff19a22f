{% set brief = uplift.brief() %}

with options as (
    {% if brief.has_rules or brief.is_priced %}
        select
            scores.*,
            clients.budget_group,
            clients.tie_draw,
            offers.position
        from {{ ref('uplift_scores') }} as scores
        inner join ({{ uplift.live_offers(brief) }}) as offers on scores.offer = offers.offer
        inner join (
            select
                *,
                {{ uplift.draw('client_id', 'price') }} as tie_draw
            from {{ ref('uplift_reach') }}
            where is_reached
        ) as clients on scores.client_id = clients.client_id
    {% else %}
        select
            *,
            '' as budget_group,
            {{ uplift.quick_draw('client_id') }} as tie_draw,
            1 as position
        from {{ ref('uplift_scores') }}
        where eligible and offer in ({{ uplift.literals(brief.scored_offers) }})
    {% endif %}
),

valued as (
    select
        *,
        coalesce(profit_uplift, uplift) as gain,
        expected_cost as cost
    from options
)

select
    *,
    eligible and supported and gain > 0 as is_worthwhile,
    -- It differs by up to 0.1%, so that identical clients change offer one by one as a price rises.
    gain * (1 + 1e-3 * ((tie_draw * position * 1000003) % 1)) as jittered_gain
from valued
-- depends_on: {{ ref('uplift_reach') }}
