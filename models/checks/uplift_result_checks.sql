{{ config(materialized='view', enabled=uplift.settings().results is not none) }}

{% set plan = uplift.plan() %}

with results as (select * from {{ ref('uplift_campaign_results') }}),

by_client as (
    select
        campaign,
        coalesce(client_id, reported_id) as client_id,
        case
            when max(role) is null then 'are not in uplift_assignments under that campaign. Check the ids and the campaign name'
            when count(*) > 1 then 'have more than one result. Keep one row for each client'
            when max(reported_id) is null and max(outcome) is null
                then 'have no result. Give one for every client who had a chance of an offer, sent or not, or set uplift_absent_as_zero if those without a row did not convert'
            when max(outcome) is null then 'have an empty or unreadable outcome. Fill it in'
            {% if plan.is_conversion %}
                when max(outcome) not in (0, 1) then 'have an outcome that is not a conversion, as it is in the history. Use 0 or 1'
            {% endif %}
            when max(offer) is not null and max(offer_arm) is null then 'were assigned an offer that the history lacks. Use the history that the campaign was planned from'
            when max(revenue + cost) is null then 'converted but have no revenue or cost. Fill it in'
        end as fault
    from results
    group by campaign, coalesce(client_id, reported_id)
),

faults as (
    select
        campaign,
        fault,
        count(*) as clients,
        min(client_id) as example
    from by_client
    group by campaign, fault
)

select
    'results' as check_name,
    concat(coalesce(campaign, 'no campaign'), coalesce(': ' || split_part(fault, '.', 1), '')) as subject,
    {{ uplift.verdict(
        'fail',
        'fault is not null',
        'In uplift_results for the campaign "{campaign}", {clients} clients, such as {example}, {fault}.',
        '{clients} clients of the campaign "{campaign}" have a result.',
    ) }}
from faults
