{#
    The small tables about its history that each model keeps in `uplift_models`, so that they outlive
    the history. A row is stored as a list of texts, so a new column goes last.
#}
{% macro diagnostic_columns(name) %}
    {% set check = 'check_name string, subject string, status string, detail string' %}
    {% set declared = {
        'uplift_arms': 'arm int, row_count bigint, test_rows bigint, converters bigint, training_converters bigint, mean_outcome double, '
            ~ 'mean_square_outcome double, mean_profit double, mean_square_profit double, label string, share double',
        'uplift_bins': 'column_name string, feature string, kind string, bin int, level string, share double, label string, '
            ~ 'above double, up_to double',
        'uplift_overlap': 'offer string, arm string, bin int, row_count bigint, supported_rows bigint, propensity_from double, '
            ~ 'propensity_to double, share double',
        'uplift_support': 'offer string, arm string, row_count bigint, supported_rows bigint, effective_rows double',
        'uplift_balance': 'offer string, feature string, level string, difference_before double, difference_after double',
        'uplift_effects': 'offer_arm int, target string, treated_mean double, control_mean double, supported_share double, '
            ~ 'estimate double, standard_error double, treated_estimate double, treated_error double, design_effect double, '
            ~ 'correlation_in_unit double, bias_scale double',
        'strengths': 'offer_arm int, target string, feature string, outcome_share double, treatment_share double, is_logged string',
        'ranges': 'column_name string, low double, high double',
        'uplift_history_checks': check,
        'uplift_overlap_checks': check,
        'blend': 'offer string, target string, candidate string, weight double',
        'encodings': 'column_name string, encoding string, level string, code int',
    }[name].replace(',', '').split() %}
    {% do return(dict(zip(declared[::2], declared[1::2]))) %}
{% endmacro %}


{# The rows of `relation` as JSON text. #}
{% macro as_diagnostic(name, relation) -%}
    {%- set columns = uplift.diagnostic_columns(name) -%}
    (
        select concat('{"columns": {{ tojson(columns) }}, "rows": ', coalesce({{ uplift.json_rows(columns) }}, '[]'), '}')
        from {{ relation }}
    )
{%- endmacro %}


{# One of those tables, of the active model. #}
{% macro diagnostic(name) %}
    {%- set json, path = {'blend': ('diagnostics', '$.blend'), 'encodings': ('encodings', '$.rows')}.get(name, ('diagnostics', '$.' ~ name ~ '.rows')) %}
    select
        {%- for column, type in uplift.diagnostic_columns(name).items() %}
            cast({{ uplift.element('cells', loop.index) }} as {{ type }}) as {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    from (select {{ uplift.each_json_row(json, path) }} as cells from {{ ref('uplift_active_model') }}) as stored
{% endmacro %}
