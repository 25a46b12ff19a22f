{% set brief, plan = uplift.brief(), uplift.plan() %}
{% set control = uplift.number(brief.holdout if brief.is_first_test else 0) %}
{% set arm_draw = uplift.draw('unit_id', 'offer:' ~ brief.campaign) %}

{% if brief.draws %}
    with clients as (
        select
            reach.*,
            {{ uplift.draw('reach.unit_id', 'explore:' ~ brief.campaign) }} as explore_draw,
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
        if(offers.is_new, null, scores.uplift) as uplift,
        if(offers.is_new, null, scores.profit_uplift) as profit_uplift,
        if(offers.is_new, offers.new_cost, scores.expected_cost) as expected_cost,
        clients.is_reached and offers.offer is not null and {{ uplift.is_eligible('clients', 'offers.offer', plan) }} as may_get_offer
    from clients
    left join ({{ uplift.live_offers(brief) }}) as offers
        on ceil((clients.arm_draw - {{ control }}) / (1 - {{ control }}) * {{ brief.offers | length }}) = offers.position
    left join {{ ref('uplift_scores') }} as scores on clients.client_id = scores.client_id and offers.scored_as = scores.offer
{% else %}
    select 1 as unused
{% endif %}
-- depends_on: {{ ref('uplift_reach') }}
-- depends_on: {{ ref('uplift_scores') }}
-- depends_on: {{ ref('uplift_clients') }}
