-- Models raise outcome_offset + outcome_sign * outcome. Doing that again gives the outcome back.
{{ uplift.inline_rows(
    {'target': 'string', 'decides_audience': 'boolean', 'outcome_is_conversion': 'boolean', 'outcome_offset': 'int', 'outcome_sign': 'int'},
    uplift.plan().targets,
) }}
