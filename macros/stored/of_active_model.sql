{#
    The rows of a table that only training builds. A stored model has them only if it was the last
    one trained here. Any other gets just the `columns`, so it never shows another model's figures.
#}
{% macro of_active_model(name, columns, plan) %}
    {%- set table = ref(name) if uplift.is_training() else uplift.from_earlier_run(name) %}
    {%- if uplift.is_training() or (table and uplift.rows(
        'select 1 from (select model_id from ' ~ table ~ ' limit 1) as first_row where model_id = ' ~ uplift.literal(plan.model_id)
    )) %}
        select * from {{ table }}
    {%- else %}
        {{ uplift.inline_rows(dict(columns, model_id='string'), []) }}
    {%- endif %}
{% endmacro %}


{% macro predictions_of_active_model(plan) %}
    {%- set columns = {
        'client_id': 'string', 'period': 'int', 'arm': 'int', 'offer_arm': 'int',
        'is_test': 'boolean', 'supported': 'boolean', 'control_supported': 'boolean',
    } %}
    {%- set numbers = ['propensity', 'control_propensity', 'truth', 'baseline', 'expected_cost'] %}
    {%- for target in plan.targets %}
        {%- do numbers.extend([target, target ~ '_if_offer', target ~ '_if_control']) %}
        {%- for learner in plan.learners %}
            {%- do numbers.append(target ~ '_score_' ~ loop.index0) %}
        {%- endfor %}
    {%- endfor %}
    {%- for column in plan.compare %}
        {%- do numbers.append('compared_' ~ loop.index0) %}
    {%- endfor %}
    {{ uplift.of_active_model('uplift_predictions', dict(columns, **dict.fromkeys(numbers, 'double')), plan) }}
{% endmacro %}
