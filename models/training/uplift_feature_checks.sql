{% set recipe = uplift.plan().recipe %}

with features as (select * from {{ ref('uplift_feature_names') }}),

history_values as (select * from {{ ref('uplift_history_values') }}),

-- Not corr(), which on a constant column is NaN in one engine and an error in the other.
correlations as (
    select
        column_name,
        covar_pop(number, outcome) / nullif(stddev_pop(number) * stddev_pop(outcome), 0) as with_outcome,
        covar_pop(number, sign(arm)) / nullif(stddev_pop(number) * stddev_pop(sign(arm)), 0) as with_treatment
    from history_values
    where abs(number) < 1e100 and abs(outcome) < 1e100 and arm is not null
    group by column_name
),

by_value as (
    select
        column_name,
        number,
        level,
        count(*) as row_count,
        count_if(converted) as converters,
        count_if(arm > 0) as treated,
        min(outcome) = max(outcome) as has_one_outcome,
        sum(count(*)) over (partition by column_name) as all_rows,
        sum(count_if(converted)) over (partition by column_name) as all_converters,
        max(count(*)) over (partition by column_name) as commonest_rows
    from history_values
    group by column_name, number, level
),

-- However strong, an honest predictor has exceptions. These patterns have none, in rows enough to rule out luck.
patterns as (
    select
        column_name,
        count(*) as distinct_values,
        max(all_rows) as all_rows,
        max(commonest_rows) as commonest_rows,
        max(case
            when converters = 0 and row_count >= 0.3 * (all_rows - all_converters) and row_count * all_converters >= 15 * all_rows
                then coalesce(level, cast(number as string), 'missing')
        end) as value_without_converters,
        sum(if(row_count < commonest_rows, converters, 0)) as uncommon_converters,
        sum(if(row_count < commonest_rows, row_count, 0)) as uncommon_rows,
        max(all_converters) as all_converters,
        bool_and(has_one_outcome) as decides_outcome,
        min(if(converters > 0, number, null)) > max(if(converters < row_count, number, null))
        or max(if(converters > 0, number, null)) < min(if(converters < row_count, number, null)) as has_threshold,
        least(sum(if(number is null, 0, converters)), sum(if(number is null, 0, row_count - converters))) as rarer_rows,
        bool_and(number = floor(number)) as is_whole,
        bool_and(treated in (0, row_count)) as decides_treatment,
        count_if(try_cast(level as double) is not null) as numeric_levels,
        min(case when try_cast(level as double) is null and level <> '(missing)' then level end) as stray_level
    from by_value
    group by column_name
),

findings as (
    select
        features.feature,
        features.kind,
        features.is_allowed,
        patterns.*,
        case
            when
                abs(correlations.with_outcome) > {{ 0.95 if recipe.is_conversion else 0.999 }}
                or (patterns.decides_outcome and patterns.distinct_values between 2 and patterns.all_rows / 20)
                or (patterns.has_threshold and patterns.rarer_rows >= 20)
                then 'it is the outcome in another form'
            when
                abs(correlations.with_treatment) > 0.98
                or (patterns.decides_treatment and patterns.distinct_values between 2 and patterns.all_rows / 50)
                then 'it says who got the offer'
            when patterns.value_without_converters is not null
                then concat('no client converted where it is ', patterns.value_without_converters)
            when
                patterns.uncommon_converters = patterns.uncommon_rows
                and patterns.uncommon_rows * (1 - patterns.all_converters / patterns.all_rows) >= 20
                then 'only clients who converted have anything but its commonest value'
        end as leak
    from patterns
    inner join features on patterns.column_name = features.column_name
    left join correlations on patterns.column_name = correlations.column_name
)

select
    'leak' as check_name,
    feature as subject,
    {{ uplift.verdict(
        'fail',
        'leak is not null and not is_allowed',
        'The feature "{feature}" looks like it was recorded after the offer was sent: {leak}
        ({all_rows} rows examined). Leave it out with uplift_exclude or, if it was known before
        sending, keep it with uplift_allow.',
        "\"{feature}\" {if(leak is null, 'gives away neither the outcome nor the treatment', 'is kept by uplift_allow')}.",
    ) }}
from findings

union all

select
    'numbers_as_text' as check_name,
    feature as subject,
    {{ uplift.verdict(
        'fail',
        'numeric_levels > 30 and stray_level is not null and distinct_values - numeric_levels <= 4 and not is_allowed',
        'The feature "{feature}" holds {numeric_levels} different numbers, but also text such as
        "{stray_level}", so it would be read as a category. Blank out the text or, if it is a category,
        name it in uplift_allow.',
        '"{feature}" is read as a category.',
    ) }}
from findings
where kind = 'category'

union all

select
    'id_like' as check_name,
    feature as subject,
    {{ uplift.verdict(
        'warn',
        "distinct_values > 0.95 * all_rows and (kind = 'category' or (kind = 'number' and is_whole))",
        'The feature "{feature}" has another value on nearly every row, as an id has. It tells the
        model nothing: leave it out with uplift_exclude.',
        '"{feature}" does not look like an id.',
    ) }}
from findings

{% for feature in recipe.features if feature.kind == 'ordinal' %}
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
        from {{ ref('uplift_history') }}
        where
            not is_from_results and {{ feature.column }} not in (
                {% for level in feature.levels %}
                    {{ uplift.literal(level) }},
                {% endfor %}
                '(missing)'
            )
    ) as levels
{% endfor %}
-- depends_on: {{ ref('uplift_history') }}
