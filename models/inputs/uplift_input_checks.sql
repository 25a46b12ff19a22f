{% set plan = uplift.plan() %}
{% set clients = plan.clients %}

with clients as {{ uplift.not_materialized() }} ({{ uplift.input_rows(clients) }}),

ids as ({{ uplift.repeated_ids('clients', clients.id, 'client_id, period' if clients.has_periods else 'client_id') }}),

totals as (
    select
        count(*) - count(client_id) as missing_ids,
        count(client_id) - count(if(client_id is null, null, unit_id)) as missing_clusters,
        count(if(has_unreadable_eligibility, 1, null)) as unreadable_eligibility
    from clients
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

{% if clients.has_clusters %}
    union all

    select
        'complete_cluster' as check_name,
        'clients' as subject,
        {{ uplift.verdict(
            'fail',
            'missing_clusters > 0',
            '{missing_clusters} clients to score have no value in the column of uplift_cluster. Fill it in.',
            'Every client to score has a cluster.',
        ) }}
    from totals
{% endif %}

{% for retyped in clients.retyped %}
    union all

    select
        'feature_type' as check_name,
        feature as subject,
        {{ uplift.verdict(
            'fail',
            'unreadable > 0',
            'The feature "{feature}" is a {trained} column in the history, but a {given} column for {unreadable}
            clients to score (such as "{example}"). Give it the same type in both.',
            '"{feature}" is read as a {trained} column, as in the history.',
        ) }}
    from (
        select
            {{ uplift.literal(retyped.feature) }} as feature,
            {{ uplift.literal(retyped.trained) }} as trained,
            {{ uplift.literal(retyped.given) }} as given,
            count({{ retyped.unreadable }}) as unreadable,
            max({{ retyped.unreadable }}) as example
        from clients
    ) as mismatch
{% endfor %}

union all

select
    check_name,
    subject,
    'warn' as status,
    detail
from ({{ uplift.inline_rows({'check_name': 'string', 'subject': 'string', 'detail': 'string'}, plan.cautions) }}) as cautions

{% if uplift.has_events() %}
    union all

    select * from {{ ref('uplift_send_checks') }}
{% endif %}

{% if uplift.has_results() %}
    union all

    select * from {{ ref('uplift_result_checks') }}
{% endif %}
