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
                then 'have no result. Give one for every client who had a chance of an offer (with a global holdout, for every client), sent or not, or set uplift_absent_as_zero if those without a row did not convert'
            when max(outcome + frozen_outcome) is null then 'have an empty or unreadable outcome. Fill it in'
            when
                bool_or(is_conversion and frozen_outcome not in (0, 1))
                or ({{ 'true' if plan.history and plan.recipe.is_conversion else 'false' }} and max(outcome) not in (0, 1))
                then 'have an outcome that is not a conversion, as it is in the history. Use 0 or 1'
            when max(expected_uplift) is not null and max(offer_arm) is null then 'were assigned an offer that the history lacks. Use the history that the campaign was planned from'
            when max(harm_cost + frozen_harm_cost) is null then 'have an empty or unreadable harm. Fill it in'
            when max(frozen_profit) is null or (max(arm) is not null and max(revenue + cost) is null) then 'converted but have no revenue or cost. Fill it in'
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
),

roles as (
    select
        campaign,
        role,
        count(*) as clients,
        sum(given_outcome) as observed,
        sum(baseline + if(is_sent, least(sign * expected_uplift, 0), 0)) as expected,
        sum(given_outcome * given_outcome) as squares,
        min(given_outcome) as least_outcome
    from results
    where role is not null and frozen_outcome is not null
    group by campaign, role
),

-- A poor season lowers every role alike. An export that lacks some clients lowers only theirs.
in_season as (
    select
        *,
        expected * coalesce(nullif(least(1, max(observed / expected) over (partition by campaign)), 0), 1) as plausible,
        coalesce(sum(squares) over (partition by campaign) / nullif(sum(observed) over (partition by campaign), 0), 1) as typical_amount,
        min(least_outcome) over (partition by campaign) >= 0 as is_never_negative
    from roles
    where expected > 0
),

costs as (
    select
        campaign,
        count(if(is_cost_in_doubt or frozen_is_cost_in_doubt, 1, null)) as costs_in_doubt,
        count(if(frozen_cost <> 0, 1, null)) as costs,
        count(if(frozen_cost < 0, 1, null)) as negative_costs,
        sum(frozen_cost) as total_cost
    from results
    where role is not null
    group by campaign
),

history as (
    {% if plan.history %}
        {{ uplift.input_rows(plan.history) }}
    {% else %}
        {{ uplift.inline_rows({'client_id': 'string', 'period_label': 'string', 'arm': 'int'}, []) }}
    {% endif %}
),

-- In another campaign, a client's arm says nothing of whether this one held the client out.
matched_sides as (
    select
        results.campaign,
        history.period_label as period,
        count(*) as clients,
        avg(cast(history.arm = results.arm as int)) as agreement
    from results
    inner join history on results.client_id = history.client_id
    where results.is_learned
    group by results.campaign, history.period_label, results.is_sent
),

repeats as (
    select
        campaign,
        period,
        sum(clients) as clients
    from matched_sides
    where clients >= 10 and agreement > 0.9
    group by campaign, period
    having count(*) = 2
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

union all

select
    'plausible_results' as check_name,
    concat(campaign, ': ', role) as subject,
    {{ uplift.verdict(
        'fail',
        'is_never_negative and observed < plausible / 3 and power(plausible - observed, 2) > 9 * plausible * typical_amount',
        'The results of the campaign "{campaign}" cannot be right: the outcomes of its {clients} clients with the role {role} add up
        to {cast(round(observed) as bigint)}, where their frozen baseline expects about {cast(round(expected) as bigint)}. An export of
        redemptions leaves out the holdout, and whoever bought without the offer. Give the outcome of every client, sent or not.',
        'The results of the campaign "{campaign}" are plausible for the role {role}.',
    ) }}
from in_season

union all

select
    'counted_twice' as check_name,
    campaign as subject,
    {{ uplift.verdict(
        'fail',
        'true',
        "The campaign \"{campaign}\" is in " ~ ('uplift_results' if 'results' in uplift.given() else 'the events') ~ " and in the history too: {clients} of its clients are
        there in the same arms{if(period = '', '', concat(', in the period ', period))}. It would count twice. Remove it from
        the history or, to only read it out, set uplift_model: latest.",
        '',
    ) }}
from repeats

union all

{{ uplift.cost_checks('costs', "concat('the results of ', campaign)") }}
