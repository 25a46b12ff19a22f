{{ config(pre_hook="{{ uplift.stop_on_failure([ref('uplift_input_checks')]) }}") }}

{% if uplift.trains() %}
    with overlap as (
        select * from {{ ref('uplift_history_overlap') }}
        where bin is not null
    ),

    support as (
        select * from {{ ref('uplift_history_overlap') }}
        where bin is null
    )

    select
        model_id,
        format_version,
        package_version,
        learner,
        settings,
        encodings,
        concat(
            '{"blend": ', blend,
            ', "ranges": ', ranges,
            ', "strengths": ', strengths,
            {% for name, relation in {
                'uplift_arms': ref('uplift_arms'),
                'uplift_bins': ref('uplift_bins'),
                'uplift_overlap': 'overlap',
                'uplift_support': 'support',
                'uplift_balance': ref('uplift_history_balance'),
                'uplift_effects': ref('uplift_history_effects'),
                'uplift_history_checks': ref('uplift_history_checks'),
                'uplift_overlap_checks': ref('uplift_overlap_checks'),
            }.items() %}
                ', "{{ name }}": ', {{ uplift.as_diagnostic(name, relation) }},
            {% endfor %}
            '}'
        ) as diagnostics,
        parameters
    from {{ ref('uplift_fit') }}
{% elif uplift.is_first_test() %}
    {{ uplift.inline_rows({
        'model_id': 'string', 'format_version': 'int', 'package_version': 'string', 'learner': 'string',
        'settings': 'string', 'encodings': 'string', 'diagnostics': 'string', 'parameters': 'string',
    }, [uplift.plan().blank_model] if uplift.plan().blank_model else []) }}
{% else %}
    select * from {{ uplift.stored_rows('uplift_models') }} as stored
    where model_id = {{ uplift.literal(uplift.plan().stored_model or '') }}
{% endif %}
