{# Draws one key of `shares` for the demo's client `id`, each with its share as its chance. #}
{% macro pick(name, shares) -%}
    {%- set running = namespace(share=0) -%}
    case
        {%- for value, share in shares.items() %}
            {%- set running.share = running.share + share %}
            when {{ name }}_draw < {{ uplift.number(1 if loop.last else running.share | round(6)) }} then {{ uplift.literal(value) if value is string else value }}
        {%- endfor %}
    end as {{ name }}
{%- endmacro %}


{# A standard normal from two uniform draws (Box and Muller). #}
{% macro normal(radius_draw, angle_draw) -%}
    (sqrt(-2 * ln({{ radius_draw }})) * cos(2 * pi() * {{ angle_draw }}))
{%- endmacro %}
