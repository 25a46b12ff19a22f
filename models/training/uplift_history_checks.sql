{% set plan = uplift.plan() %}
{% set recipe = plan.recipe %}
{% set least_rows, least_converters = 50, 10 %}
{% set arms = range(1, recipe.offers | length + 1) | list %}
{% set harms = [] %}
{% for harm in recipe.harms %}{% do harms.append(('harm', harm, 'harm_%d is null' % loop.index0)) %}{% endfor %}
{% set any_offer = '(logged_' ~ arms | join(' + logged_') ~ ')' %}

with history as (
    select * from {{ ref('uplift_history') }}
    where not is_from_results
),

arms as (select * from {{ ref('uplift_arms') }}),

required as (
    {% for name, column, is_missing in [
        ('id', recipe.id, 'client_hash is null'),
        ('cluster', recipe.cluster, 'not has_unit'),
        ('weight', recipe.weight, 'not coalesce(row_weight > 0, false)'),
        ('period', recipe.period, 'period_label is null'),
        ('treatment', recipe.treatment, 'arm is null'),
        ('outcome', recipe.outcome, 'outcome is null'),
        ('revenue', recipe.revenue, 'converted and revenue is null'),
        ('cost', (recipe.cost or []) | select('mapping') | first, 'converted and arm > 0 and cost is null'),
    ] + harms if column is mapping %}
        {{ 'union all' if not loop.first }}
        select
            '{{ name }}' as role,
            {{ uplift.literal(column.name) }} as column_name,
            count(*) as missing,
            min(cast(client_id as string)) as example
        from history
        where {{ is_missing }}
    {% endfor %}
),

raw_outcomes as (
    select
        min(case when outcome is null then outcome_text end) as unreadable,
        count(if(outcome = 0 and {{ 'unit_revenue' if recipe.revenue is mapping else 0 }} <> 0, 1, null)) as unearned,
        count(if(is_cost_in_doubt, 1, null)) as costs_in_doubt,
        count(if(cost <> 0, 1, null)) as costs,
        count(if(cost < 0, 1, null)) as negative_costs,
        sum(cost) as total_cost
    from ({{ uplift.input_rows(plan.history) }}) as given
),

repeated as ({{ uplift.repeated_ids('history', recipe.id, 'client_id, period') }}),

described_arms as (
    select
        arm,
        lower(trim(label)) as spelling,
        concat('"', label, '" (', row_count, ' rows)') as description
    from arms
),

spellings as (
    select
        count(*) as labels,
        min(concat(first_arm.description, ' and ', second_arm.description)) as example
    from described_arms as first_arm
    inner join described_arms as second_arm on first_arm.spelling = second_arm.spelling and first_arm.arm < second_arm.arm
),

spread as (
    select
        min(outcome) as least_outcome,
        max(outcome) as most_outcome,
        sum(row_weight * abs(revenue)) as revenue,
        count_if(converted) as converters
    from history
),

top_revenue as (
    select
        sum(amount) as revenue,
        max(amount) as largest
    from (
        select
            client_id,
            {{ 'sum' if recipe.period }}(row_weight * abs(revenue)) as amount
        from history
        where converted
        {{ 'group by client_id' if recipe.period }}
        order by amount desc nulls last
        limit 5
    ) as top_rows
),

logged as (
    {% for k in arms or [1] %}
        {% set column = recipe.propensity[k - 1] if recipe.propensity else none %}
        {{ 'union all' if not loop.first }}
        select
            {{ uplift.literal(recipe.offers[k - 1] or '') }} as offer,
            {{ uplift.literal(column.name if column is mapping else column) }} as column_name,
            client_id,
            row_weight,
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
        where {{ 'true' if recipe.propensity else 'false' }}
    {% endfor %}
),

propensities as (
    select
        offer,
        column_name,
        count(fault) as faults,
        min(concat(fault, ', for the id ', cast(client_id as string))) filter (where fault is not null) as example,
        cast(round(sum(if(got_offer, row_weight, 0))) as bigint) as observed,
        sum(row_weight * propensity) as expected,
        sum(row_weight * row_weight * propensity * (1 - propensity)) as variance
    from logged
    group by offer, column_name
)

select
    concat('complete_', required.role) as check_name,
    required.column_name as subject,
    {{ uplift.verdict(
        'fail',
        'required.missing > 0',
        "The {required.role} column \"{required.column_name}\" is empty{if(required.role = 'weight', ', not above 0', '')} or unreadable on {required.missing} rows
        of the history that need it{coalesce(' (for example the id ' || required.example || ')', '')}.{if(required.role = 'outcome',
        coalesce(' One value is \"' || raw_outcomes.unreadable || '\", where a number, true/false or yes/no is needed.', ''), '')}
        Fill it in, or remove those rows.",
        'Every row that needs a value in "{required.column_name}" has one.',
    ) }}
from required cross join raw_outcomes

union all

select
    'unique_ids' as check_name,
    'history' as subject,
    {{ uplift.verdict(
        'fail',
        'ids > 0',
        'In the history, {ids} ids of the column "{id_column}" are duplicates, such as {example}. Keep one
        row for each client or, if clients recur, one for each client and uplift_period.',
        'No client occurs twice in one period.',
    ) }}
from repeated

union all

select
    'distinct_labels' as check_name,
    {{ uplift.literal((recipe.treatment or {}).name) }} as subject,
    {{ uplift.verdict(
        'fail',
        'labels > 0',
        'The treatment labels {example} differ only in case or spaces. Spell each arm one way.',
        'No two arms differ only in case or spaces.',
    ) }}
from spellings

union all

select
    'outcome_varies' as check_name,
    {{ uplift.literal((recipe.outcome or {}).name) }} as subject,
    {{ uplift.verdict(
        'fail',
        'least_outcome = most_outcome',
        'The outcome is constant: it is {least_outcome} on every row. It needs at least two values.',
        'The outcome runs from {least_outcome} to {most_outcome}.',
    ) }}
from spread

union all

select
    'enough_rows' as check_name,
    label as subject,
    {{ uplift.verdict(
        'fail',
        'row_count < %d or row_count - test_rows < %d or test_rows < 2' % (least_rows, least_rows // 2),
        'The arm "{label}" has {row_count} rows, of which {test_rows} are held out. Each arm needs at least %d, with
        %d to train on and 2 held out (where uplift_split is set, by the value "test").' % (least_rows, least_rows // 2),
        'The arm "{label}" has {row_count} rows.',
    ) }}
from arms

union all

select
    'enough_converters' as check_name,
    label as subject,
    {{ uplift.verdict(
        'fail',
        'converters < %d or training_converters < %d' % (least_converters, least_converters // 2)
            ~ (' or row_count - converters < %d' % least_converters if recipe.is_conversion else ''),
        'In the arm "{label}", {converters} of {row_count} rows converted, {training_converters} of them in training.
        Each arm needs at least %d converters (%d in training), and for a conversion as many who did not convert.'
            % (least_converters, least_converters // 2),
        'In the arm "{label}", {converters} rows converted.',
    ) }}
from arms

{% if recipe.has_money %}
    union all

    {{ uplift.cost_checks('raw_outcomes', "'the history'") }}
{% endif %}

{% if recipe.has_revenue %}
    union all

    select
        'money_without_conversion' as check_name,
        'revenue' as subject,
        {{ uplift.verdict(
            'warn',
            'unearned > 0',
            '{unearned} rows hold revenue but did not convert. It counts as zero: revenue arises only on conversion.',
            'Only rows that converted hold revenue.',
        ) }}
    from raw_outcomes

    union all

    select
        'concentrated_revenue' as check_name,
        'revenue' as subject,
        {{ uplift.verdict(
            'warn',
            'top_revenue.largest > 0.1 * spread.revenue',
            'One client holds {cast(round(100 * top_revenue.largest / spread.revenue) as int)}% of the revenue, and the top five
            {cast(round(100 * top_revenue.revenue / spread.revenue) as int)}%, so the profit figures rest on them. Check those rows.',
            'No client holds over a tenth of the revenue.',
        ) }}
    from top_revenue cross join spread
{% endif %}

union all

select * from {{ ref('uplift_feature_checks') }}

union all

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
        'false' if recipe.cluster else 'faults = 0 and power(observed - expected, 2) > 16 * variance',
        '{observed} clients got "{offer}", but the logged propensity implies about {cast(round(expected) as bigint)}.
        Check uplift_propensity, or leave it out to have it estimated.',
        'The number who got "{offer}" agrees with the logged propensity.',
    ) }}
from propensities
