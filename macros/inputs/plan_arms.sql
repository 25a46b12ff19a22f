{# The control, the offers, and whether the outcome is a conversion. #}
{% macro plan_arms(plan, control, history, problems) %}
    {% set limit = uplift.limits().offers %}
    {# Offers are ordered by size, not by label, so that relabelling them changes no score. #}
    {% set query %}
        select concat('label:', label) as label, count(*) as row_count, count_if(outcome not in (0, 1)) as amounts
        from (
            select
                {{ uplift.column_as_text(plan.treatment) }} as label,
                {{ uplift.column_as_number(plan.outcome) }} as outcome,
                {{ plan.id.sql }} as client_id
            from {{ history }}
        ) as labelled
        where label is not null
        group by labelled.label
        order by row_count desc, min(client_id)
        limit {{ limit + 2 }}
    {% endset %}
    {% set arms = uplift.rows(query) %}
    {% set labels = [] %}
    {% set counts = [] %}
    {% for arm in arms %}
        {# The prefix kept dbt from reading a label such as "null" as anything but text. #}
        {% do labels.append(arm.label[6:]) %}
        {% do counts.append('"' ~ arm.label[6:] ~ '" (' ~ arm.row_count ~ ' rows)') %}
    {% endfor %}

    {% set found = 'The column "' ~ plan.treatment.name ~ '" holds ' ~ (counts | join(', ') or 'no labels') %}
    {% set control_label = uplift.find_label(control, labels) %}
    {% if labels | length > limit + 1 %}
        {% do uplift.refuse(problems + ['There are more offers than the limit of ' ~ limit ~ '. ' ~ found ~ ' and maybe more. Group them, or check uplift_treatment.']) %}
    {% elif labels | length < 2 %}
        {% do uplift.refuse(problems + ['The history needs a control and at least one offer. ' ~ found ~ '.']) %}
    {% elif control_label is none %}
        {% do uplift.refuse(problems + [
            'The control label ' ~ ('0 or false' if control is false else '"' ~ control ~ '"') ~ ' is absent. ' ~ found
            ~ '. Set uplift_control to the label for no offer.'
        ]) %}
    {% endif %}

    {% do return({
        'control': control_label,
        'offers': labels | reject('eq', control_label) | list,
        'is_conversion': arms | map(attribute='amounts') | select | list == [],
    }) %}
{% endmacro %}


{# The label that a setting means. YAML turns no, false, yes and true into booleans. #}
{% macro find_label(value, labels) %}
    {% if value is string and value in labels %}
        {% do return(value) %}
    {% endif %}
    {% set text = (value | int if value is number and value == value | int else value) | string | trim | lower %}
    {% set spellings = [['0', 'false', 'no'], ['1', 'true', 'yes']] %}
    {% set meant = spellings[0] if text in spellings[0] else spellings[1] if text in spellings[1] else [text] %}
    {% for label in labels if label | trim | lower in meant %}
        {% do return(label) %}
    {% endfor %}
    {% do return(none) %}
{% endmacro %}


{# A setting as a list with one value for each offer, from one value or a map by offer. #}
{% macro by_offer(value, setting, offers, problems) %}
    {% if value is not mapping %}
        {% do return([value] * offers | length) %}
    {% endif %}
    {% set found = {} %}
    {% for label, item in value.items() %}
        {% do found.update({uplift.find_label(label, offers): item}) %}
    {% endfor %}
    {% if none in found or found | length != offers | length %}
        {% do problems.append(
            'uplift_' ~ setting ~ ' must name every offer and nothing else. It has ' ~ value.keys() | join(', ')
            ~ ', and the offers are ' ~ offers | join(', ') ~ '.'
        ) %}
    {% endif %}
    {% set values = [] %}
    {% for offer in offers %}
        {% do values.append(found.get(offer, 0)) %}
    {% endfor %}
    {% do return(values) %}
{% endmacro %}
