{# For the history and for results alike, from `counts` of their costs. `subject` is SQL. #}
{% macro cost_checks(counts, subject) %}
    select
        'cost_is' as check_name,
        {{ subject }} as subject,
        {{ uplift.verdict(
            'fail',
            'costs_in_doubt > 0',
            'In {%s}, {costs_in_doubt} rows have a cost although they did not convert, or got no offer. Set uplift_cost_is to paid if
            that money was spent, or to face_value if it is spent only when a client who got the offer converts.' % subject,
            'In {%s}, it is clear which costs were paid.' % subject,
        ) }}
    from {{ counts }}

    union all

    select
        'cost_sign' as check_name,
        {{ subject }} as subject,
        {{ uplift.verdict(
            'fail',
            'total_cost < 0 or negative_costs > 0.25 * costs',
            'In {%s}, {negative_costs} of {costs} costs are negative, so they would count as income. Give uplift_cost without the minus sign.' % subject,
            'In {%s}, costs are positive, apart from any rare refund.' % subject,
        ) }}
    from {{ counts }}
{% endmacro %}
