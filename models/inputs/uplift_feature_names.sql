{{ uplift.inline_rows(
    {'column_name': 'string', 'feature': 'string', 'kind': 'string', 'is_allowed': 'boolean'},
    uplift.plan().feature_names,
) }}
