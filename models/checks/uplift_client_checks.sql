{% set plan = uplift.plan() %}

with ids as ({{ uplift.repeated_ids(ref('uplift_clients'), plan.clients.id) }}),

totals as (
    select
        count(*) - count(client_id) as missing_ids,
        {% if plan.clients.eligible %}
            count(case when eligibility not in (0, 1) then 1 end)
            + (select count({{ uplift.column_as_text(plan.clients.eligible) }}) - count({{ uplift.column_as_number(plan.clients.eligible) }}) from {{ ref('uplift_raw_clients') }})
        {% else %}
            0
        {% endif %} as unreadable_eligibility
    from {{ ref('uplift_clients') }}
)

select
    'unique_ids' as check_name,
    'clients' as subject,
    {{ uplift.verdict(
        'fail',
        'ids > 0',
        'Among the clients to score, {ids} ids of the column "{id_column}" are duplicates, such as {example}. Keep one row for each client.',
        'No client to score occurs twice.',
    ) }}
from ids

union all

select
    'complete_id' as check_name,
    'clients' as subject,
    {{ uplift.verdict(
        'fail',
        'missing_ids > 0',
        '{missing_ids} clients to score have no id in "{id_column}". Fill it in, or remove those rows.',
        'Every client to score has an id.',
    ) }}
from totals cross join ids

union all

select
    'eligibility' as check_name,
    'clients' as subject,
    {{ uplift.verdict(
        'fail',
        'unreadable_eligibility > 0',
        'The column in uplift_eligible is not true/false, yes/no or 1/0 for {unreadable_eligibility} clients. Use one of those.',
        'Eligibility is true, false or empty for every client.',
    ) }}
from totals

{% for feature, column in zip(plan.features, plan.clients.features) %}
    {% set kinds = {'integer': 'number', 'fraction': 'number', 'boolean': 'number'} %}
    {% set trained, given = kinds.get(feature.source.kind, feature.source.kind), kinds.get(column.kind, column.kind) %}
    {% if trained != given %}
        union all

        -- An empty column has no type worth the name, and is scored as missing.
        select
            'feature_type' as check_name,
            feature as subject,
            {{ uplift.verdict(
                'fail',
                'filled > 0',
                'The feature "{feature}" is a ' ~ trained ~ ' column in the history, but a {given} column for {filled}
                clients to score (such as "{example}"). Give it the same type in both.',
                '"{feature}" is empty for every client to score.',
            ) }}
        from (
            select
                {{ uplift.literal(feature.name) }} as feature,
                {{ uplift.literal(given) }} as given,
                count({{ column.sql }}) as filled,
                max(cast({{ column.sql }} as string)) as example
            from {{ ref('uplift_raw_clients') }}
        ) as mismatch
    {% endif %}
{% endfor %}

{% if uplift.settings().results %}
    union all

    select * from {{ ref('uplift_result_checks') }}
{% endif %}
-- depends_on: {{ ref('uplift_raw_clients') }}
