{% set brief, plan = uplift.brief(), uplift.plan() %}
{% set control = uplift.number(brief.holdout if brief.is_first_test else 0) %}
{# A draw is slow, and without exploration none is needed. #}
{% set arm_draw = uplift.draw('unit_id', 'offer:' ~ brief.campaign) if brief.explore else '1e0' %}
{% set is_unscored = 'offers.is_new' if brief.explore else 'true' %}
{% set offers = plan.recipe.offers or [''] %}
{% set scored_as = 'offers.scored_as' if brief.explore and offers | length > 1 else uplift.literal(offers[0]) %}

{% if brief.draws %}
    with clients as (
        select
            reach.*,
            {{ uplift.draw('reach.unit_id', 'explore:' ~ brief.campaign) if brief.explore else '1e0' }} as explore_draw,
            {{ 'clusters.arm_draw' if plan.clients.has_clusters else arm_draw }} as arm_draw
        from {{ ref('uplift_reach') }} as reach
        {% if plan.clients.has_clusters %}
            left join ({{ uplift.even_draws(ref('uplift_clients'), 'arm_draw', 'offer:' ~ brief.campaign) }}) as clusters
                on reach.unit_id = clusters.unit_id
        {% endif %}
    )

    -- The lowest draws are a first test's control, and match no offer.
    select
        clients.*,
        offers.position,
        offers.offer,
        scores.baseline,
        if({{ is_unscored }}, null, scores.uplift) as uplift,
        if({{ is_unscored }}, null, scores.profit_uplift) as profit_uplift,
        if({{ is_unscored }}, offers.new_cost, scores.expected_cost) as expected_cost,
        clients.is_reached and offers.offer is not null and {{ uplift.is_eligible('clients', 'offers.offer', plan) }} as may_get_offer
    from clients
    left join ({{ uplift.live_offers(brief) }}) as offers
        on ceil((clients.arm_draw - {{ control }}) / (1 - {{ control }}) * {{ brief.offers | length }}) = offers.position
    left join {{ ref('uplift_scores') }} as scores on clients.client_id = scores.client_id and scores.offer = {{ scored_as }}
{% else %}
    select 1 as unused
{% endif %}
-- depends_on: {{ ref('uplift_reach') }}
-- depends_on: {{ ref('uplift_scores') }}
-- depends_on: {{ ref('uplift_clients') }}
