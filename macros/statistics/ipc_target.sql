{#
    A converter's target for one offer (Proença and Moraes, 2023). Its mean is the incremental profit
    per conversion. The floor on the propensity binds only where the history has no overlap.
#}
{% macro ipc_target(profit, got_offer, is_control, propensity, control_propensity) -%}
    case
        when {{ got_offer }} then ({{ profit }}) / greatest(1e-3, {{ propensity }})
        when {{ is_control }} then -({{ profit }}) / greatest(1e-3, {{ control_propensity }})
        else 0e0
    end
{%- endmacro %}
