{% set campaign, plan = uplift.caps().campaign, uplift.plan() %}
{% set assignments, clients = ref('uplift_assignments'), ref('uplift_clients') %}

{% if campaign is none %}
    select
        cast(null as string) as campaign,
        client_id,
        offer
    from {{ ref('uplift_scores') }}
    where false
{% else %}
    select
        assignments.campaign,
        clients.client_id,
        assignments.offer
    from {{ assignments }} as assignments
    inner join {{ clients }} as clients on assignments.client_id = clients.client_text
    where
        assignments.campaign = {{ uplift.literal(campaign) }} and assignments.is_sent
        and {{ uplift.is_eligible('clients', 'assignments.offer', plan) }}
        {% if plan.clients.is_numbered %}
            -- In another file, the row of that number may be someone else.
            and assignments.features = {{ uplift.features_as_json(plan) }}
        {% endif %}
{% endif %}
-- depends_on: {{ ref('uplift_scores') }}
