{# The offers that may be sent now. #}
{% macro live_offers(brief) %}
    {{ uplift.inline_rows(
        {'position': 'int', 'offer': 'string', 'is_new': 'boolean', 'scored_as': 'string', 'send_cost': 'double', 'new_cost': 'double'},
        brief.offers,
    ) }}
{% endmacro %}


{# Whether a row of `clients` is eligible for the offer that an expression names. #}
{% macro is_eligible(clients, offer, plan) -%}
    {%- if plan.clients.eligibility -%}
        case {{ offer }}
            {%- for label, column in plan.clients.eligibility.items() %} when {{ uplift.literal(label) }} then {{ clients }}.{{ column }}{% endfor %}
            else false
        end
    {%- else -%}
        {{ clients }}.eligible
    {%- endif -%}
{%- endmacro %}


{# The caps of one kind: what each allows, what exploration leaves of that, and what one more unit would earn. #}
{% macro limits(caps, kind) %}
    {{ uplift.inline_rows({'subject': 'string', 'allowed': 'double', 'remaining': 'double', 'price': 'double'}, caps.limits[kind]) }}
{% endmacro %}
