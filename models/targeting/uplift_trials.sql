{% set caps, plan = uplift.caps(), uplift.plan() %}
{% set offers = caps.offers | map(attribute=1) | list %}
{% set positions = range(1, offers | length + 1) | list %}
{% set share_of_each = uplift.number((1 - caps.holdout if caps.is_first_test else 1) / (offers | length or 1)) %}
{% set columns = {'budget_group': 'string'} %}
{% for k in positions %}{% do columns.update({'rate_' ~ k: 'double'}) %}{% endfor %}

{% if caps.draws %}
    with rated as (
        select
            draws.*,
            {% for k in positions %}
                if(draws.is_reached and {{ uplift.is_eligible('draws', uplift.literal(offers[k - 1]), plan) }}, rates.rate_{{ k }}, 0e0)
                    as rate_{{ k }},
            {% endfor %}
            -- A first test is among the clients up to the highest rate. Exploration's control is everyone else.
            {{ 'greatest(0e0, rates.rate_' ~ positions | join(', rates.rate_') ~ ')' if caps.is_first_test else '1e0' }} as share_in_trial
        from {{ ref('uplift_draws') }} as draws
        left join ({{ uplift.inline_rows(columns, caps.explore_rates) }}) as rates on draws.budget_group = rates.budget_group
    )

    select
        *,
        {% for k in positions %}
            if(explore_draw < share_in_trial, {{ share_of_each }} * rate_{{ k }} / share_in_trial, 0e0) as chance_{{ k }},
        {% endfor %}
        explore_draw < case position {% for k in positions %} when {{ k }} then rate_{{ k }} {% endfor %} else 0e0 end as is_drawn
    from rated
{% else %}
    select 1 as unused
{% endif %}
-- depends_on: {{ ref('uplift_draws') }}
