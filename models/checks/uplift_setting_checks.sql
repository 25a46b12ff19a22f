{{ config(materialized='view', enabled=uplift.is_training()) }}

{% set plan = uplift.plan() %}
{% set arms = range(1, plan.offers | length + 1) | list %}
{% set any_offer = '(logged_' ~ arms | join(' + logged_') ~ ')' %}

with history as (
    select * from {{ ref('uplift_history') }}
    where not is_from_results
),

logged as (
    {% for k in arms %}
        {% set column = plan.propensity[k - 1] if plan.propensity else none %}
        {{ 'union all' if not loop.first }}
        select
            {{ uplift.literal(plan.offers[k - 1]) }} as offer,
            {{ uplift.literal(column.name if column is mapping else column) }} as column_name,
            client_id,
            arm = {{ k }} as got_offer,
            logged_{{ k }} as propensity,
            case
                when logged_{{ k }} is null then 'is empty or not a number'
                when logged_{{ k }} < 0 or logged_{{ k }} > 1 then 'is outside 0 to 1 (write 0.5, not 50)'
                when {{ any_offer }} > 1 + 1e-6 then 'adds up to more than 1 over the offers'
                when logged_{{ k }} = 0 and arm = {{ k }} then 'is 0 for a client who got the offer'
                when {{ any_offer }} > 1 - 1e-9 and arm = 0 then 'is 1 for a client who got no offer'
            end as fault
        from history
        where {{ 'true' if plan.propensity else 'false' }}
    {% endfor %}
),

propensities as (
    select
        offer,
        column_name,
        count(fault) as faults,
        min(concat(fault, ', for the id ', cast(client_id as string))) filter (where fault is not null) as example,
        count_if(got_offer) as observed,
        sum(propensity) as expected,
        sum(propensity * (1 - propensity)) as variance
    from logged
    group by offer, column_name
)

select
    'valid_propensity' as check_name,
    offer as subject,
    {{ uplift.verdict(
        'fail',
        'faults > 0',
        'The propensity "{column_name}" is wrong on {faults} rows: it {example}. Give each client\'s
        chance of getting the offer, or leave out uplift_propensity to have it estimated.',
        'The logged propensity is a chance on every row.',
    ) }}
from propensities

union all

select
    'arm_size' as check_name,
    offer as subject,
    {{ uplift.verdict(
        'warn',
        'faults = 0 and power(observed - expected, 2) > 16 * variance',
        '{observed} clients got "{offer}", but the logged propensity implies about {cast(round(expected) as bigint)}.
        Check uplift_propensity, or leave it out to have it estimated.',
        'The number who got "{offer}" agrees with the logged propensity.',
    ) }}
from propensities

{% for feature in plan.features if feature.kind == 'ordinal' %}
    union all

    select
        'ordinal_levels' as check_name,
        feature as subject,
        {{ uplift.verdict(
            'fail',
            'unlisted > 0',
            '"{feature}" has levels that uplift_ordinal does not list on {unlisted} rows, such as "{example}". List every level in order.',
            'uplift_ordinal lists every level of "{feature}".',
        ) }}
    from (
        select
            {{ uplift.literal(feature.name) }} as feature,
            count(*) as unlisted,
            min({{ feature.column }}) as example
        from history
        where
            {{ feature.column }} not in (
                {% for level in feature.levels %}
                    {{ uplift.literal(level) }},
                {% endfor %}
                '(missing)'
            )
    ) as levels
{% endfor %}
