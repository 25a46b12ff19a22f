{{ uplift.inline_rows({'target': 'string', 'decides_audience': 'boolean', 'outcome_is_conversion': 'boolean'}, uplift.plan().targets) }}
