{# What may be sent, and is expected to gain: in profit, or without revenue in the outcome. #}
{% macro options(scores) %}
    select *, coalesce(profit_uplift, uplift) as gain, expected_cost as cost
    from {{ scores }}
    where eligible and supported and coalesce(profit_uplift, uplift) > 0
{% endmacro %}


{# It varies by 0.1% between clients, so that identical ones change offer one by one as the price rises. #}
{% macro priced_cost() -%}
    (1 + 1e-3 * {{ uplift.quick_draw('client_id') }}) * cost
{%- endmacro %}


{# Each client with its draws for a campaign, and the scores of one offer drawn at random. #}
{% macro draws(clients, scores, offers, campaign) %}
    select
        clients.*,
        {{ uplift.draw('clients.unit_id', 'explore:' ~ campaign) }} as explore_draw,
        scores.offer, scores.uplift, scores.profit_uplift, scores.expected_cost, scores.baseline, scores.model_id
    from (
        select given.*, if(offers.size = 1, 1, ceil({{ uplift.draw('given.unit_id', 'offer:' ~ campaign) }} * offers.size)) as drawn_arm
        from {{ clients }} as given cross join (select count(*) as size from {{ offers }}) as offers
    ) as clients
    inner join {{ offers }} as offers on clients.drawn_arm = offers.arm
    inner join {{ scores }} as scores on clients.client_id = scores.client_id and offers.offer = scores.offer
{% endmacro %}
