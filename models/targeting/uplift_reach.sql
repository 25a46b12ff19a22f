{% set brief, plan = uplift.brief(), uplift.plan() %}

with clients as (
    {% if brief.draws or brief.has_rules %}
        select * from {{ ref('uplift_clients') }}
    {% else %}
        -- A change of caps alone does not need the input, which may have changed since.
        select
            client_id,
            eligible
        from {{ ref('uplift_scores') }}
        where offer = {{ uplift.literal((plan.recipe.offers or [''])[0]) }}
    {% endif %}
),

{% if brief.groups %}
    client_groups as (
        {% if plan.clients.has_periods %}
            select
                client_id,
                max_by(budget_group, period) as budget_group
            from ({{ uplift.input_rows(brief.groups) }}) as given
            group by client_id
        {% else %}
            {{ uplift.input_rows(brief.groups) }}
        {% endif %}
    ),
{% endif %}

{% if brief.rests_after %}
    -- Holdouts rest too. Sending to them alone would bias the read-out of their campaign.
    resting as (
        select distinct client_id from {{ uplift.frozen_assignments() }} as frozen
        where role in ('target', 'holdout', 'explore') and campaign in ({{ uplift.literals(brief.rests_after) }})
    ),
{% endif %}

ruled as (
    select
        clients.*,
        {{ "coalesce(client_groups.budget_group, '')" if brief.groups else "''" }} as budget_group,
        {{ 'resting.client_id is not null' if brief.rests_after else 'false' }} as is_resting,
        {% if brief.global_holdout %}
            {{ uplift.draw('clients.unit_id', 'global holdout') }} < {{ uplift.number(brief.global_holdout) }} as is_global_holdout,
        {% else %}
            false as is_global_holdout,
        {% endif %}
        {% for _, offer in (brief.offers | map('batch', 2) | map('first') if brief.is_eligible_by_offer else []) %}
            {{ uplift.is_eligible('clients', uplift.literal(offer), plan) }} or
        {% endfor %}
        {{ 'false' if brief.is_eligible_by_offer else 'clients.eligible' }} as has_live_offer
    from clients
    {% if brief.groups %}
        left join client_groups on clients.client_id = client_groups.client_id
    {% endif %}
    {% if brief.rests_after %}
        left join resting on clients.client_text = resting.client_id
    {% endif %}
)

select
    *,
    has_live_offer and not is_resting and not is_global_holdout as is_reached
from ruled
-- depends_on: {{ ref('uplift_clients') }}
-- depends_on: {{ ref('uplift_scores') }}
