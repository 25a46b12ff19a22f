{# What a row earned: nothing without a conversion, whatever its revenue column holds. #}
{% macro earned(outcome, unit_revenue) -%}
    case when {{ outcome }} = 0 then 0e0 else {{ outcome }} * {{ unit_revenue }} end
{%- endmacro %}


{# What a row's offer cost: it is paid only on a conversion, and never in the control. #}
{% macro paid(outcome, is_sent, unit_cost) -%}
    case when {{ outcome }} = 0 or not ({{ is_sent }}) then 0e0 else {{ unit_cost }} end
{%- endmacro %}
