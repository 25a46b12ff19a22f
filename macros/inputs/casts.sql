{# Reading a user's column, whatever type it was saved in. #}

{# 1.0 reads as "1", so that a label or id is the same in every file format. #}
{% macro column_as_text(column) -%}
    {%- if column.kind == 'fraction' -%}
        case
            when {{ column.sql }} = try_cast({{ column.sql }} as bigint) then cast(cast({{ column.sql }} as bigint) as string)
            when not isnan({{ column.sql }}) then cast({{ column.sql }} as string)
        end
    {%- else -%}
        nullif(cast({{ column.sql }} as string), '')
    {%- endif -%}
{%- endmacro %}


{# A column or a constant as a finite double. Yes and true are 1, and a date is days since 1970. #}
{% macro column_as_number(column) -%}
    {%- if column is none -%}
        cast(null as double)
    {%- elif column is number -%}
        {{ uplift.number(column) }}
    {%- elif column.kind in ('integer', 'boolean') -%}
        cast({{ column.sql }} as double)
    {%- elif column.kind == 'fraction' -%}
        {{ uplift.finite('cast(' ~ column.sql ~ ' as double)') }}
    {%- elif column.kind == 'date' -%}
        {{ uplift.epoch_days(column.sql) }}
    {%- else -%}
        {%- set text = 'lower(trim(cast(' ~ column.sql ~ ' as string)))' -%}
        case
            when {{ text }} in ('true', 'yes', 't', 'y') then 1e0
            when {{ text }} in ('false', 'no', 'f', 'n') then 0e0
            else {{ uplift.finite('try_cast(' ~ text ~ ' as double)') }}
        end
    {%- endif -%}
{%- endmacro %}


{# A feature is a double, or for a category, text in which a missing value is a level of its own. #}
{% macro column_as_feature(column, feature) -%}
    {%- if feature.is_text -%}
        coalesce({{ uplift.column_as_text(column) }}, '(missing)')
    {%- else -%}
        {{ uplift.column_as_number(column) }}
    {%- endif -%}
{%- endmacro %}


{# What a row earned: nothing without a conversion, whatever its revenue column holds. #}
{% macro earned(outcome, revenue) -%}
    case when {{ outcome }} = 0 then 0e0 else {{ outcome }} * {{ revenue }} end
{%- endmacro %}


{# What a row's offer cost: it is paid only on a conversion, and never in the control. #}
{% macro paid(outcome, arm, cost) -%}
    case when {{ outcome }} = 0 or {{ arm }} = 0 then 0e0 else {{ cost }} end
{%- endmacro %}


{# Picks, by the row's arm, one of the amounts that are listed by offer. #}
{% macro amount_of_arm(arm, amounts) -%}
    case {{ arm }}
        {%- for amount in amounts %} when {{ loop.index }} then {{ uplift.column_as_number(amount) }}{% endfor %}
    end
{%- endmacro %}


{% macro arm_of_label(label, plan) -%}
    case {{ label }}
        {%- for name in [plan.control] + plan.offers %} when {{ uplift.literal(name) }} then {{ loop.index0 }}{% endfor %}
    end
{%- endmacro %}
