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
        sum(count_if(arm > 0)) over (partition by column_name) as all_treated,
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
        count_if(treated < row_count) as values_in_control,
        sum(if(treated = row_count, row_count * (1 - all_treated / all_rows), 0)) as controls_missed,
        bool_and(treated in (0, row_count)) as decides_treatment,
        count_if(try_cast(level as double) is not null) as numeric_levels,
        min(case when try_cast(level as double) is null and level <> '(missing)' then level end) as stray_level
    from by_value
    group by column_name
),

-- Runs of neighbouring numbers in which nobody converted, or everybody did.
ordered as (
    select
        by_value.column_name,
        by_value.number,
        by_value.row_count,
        by_value.all_rows,
        sides.side,
        if(sides.side = 'no', by_value.converters, by_value.row_count - by_value.converters) as exceptions,
        if(sides.side = 'no', by_value.all_rows, by_value.all_converters) as rows_in_all,
        sum(by_value.row_count) over in_order as rows_through,
        sum(if(sides.side = 'no', by_value.converters, by_value.row_count - by_value.converters)) over in_order as run
    from by_value cross join (values ('no'), ('every')) as sides (side)
    where by_value.number is not null
    window in_order as (partition by by_value.column_name, sides.side order by by_value.number)
),

wide_runs as (
    select
        column_name,
        side,
        min(number) as lowest,
        max(number) as highest,
        min(rows_through - row_count) as run_start,
        max(rows_through) as run_end,
        greatest(100, max(all_rows) / 50) as reach
    from ordered
    where exceptions = 0
    group by column_name, side, run
    having count(*) > 1 and sum(row_count) >= greatest(100, 0.1 * max(rows_in_all))
),

-- An honest predictor fades into such a run. A leak stops dead beside rows full of exceptions.
edges as (
    select
        wide_runs.column_name,
        concat(
            wide_runs.side, ' client converted where it is from ',
            {{ uplift.readable('wide_runs.lowest', "features.kind = 'date'") }}, ' to ',
            {{ uplift.readable('wide_runs.highest', "features.kind = 'date'") }}
        ) as range_found
    from wide_runs
    inner join ordered on wide_runs.column_name = ordered.column_name and wide_runs.side = ordered.side
    inner join features on wide_runs.column_name = features.column_name
    where
        ordered.rows_through between wide_runs.run_start - wide_runs.reach and wide_runs.run_start
        or ordered.rows_through - ordered.row_count between wide_runs.run_end and wide_runs.run_end + wide_runs.reach
    group by wide_runs.column_name, wide_runs.side, wide_runs.lowest, wide_runs.highest, features.kind, ordered.number > wide_runs.lowest
    having sum(ordered.exceptions) * least(1, max(wide_runs.reach) / sum(ordered.row_count)) >= 15
),

ranges as (
    select
        column_name,
        min(range_found) as range_found
    from edges
    group by column_name
),

-- Given a logged propensity, nothing that was known before sending says any more of the arm.
surprises as (
    select
        *,
        cast(arm > 0 as int) - logged
        - sum(weight * (cast(arm > 0 as int) - logged)) over by_column / sum(weight) over by_column as surprise
    from history_values
    where logged between 1e-9 and 1 - 1e-9 and {{ 'true' if recipe.propensity and not recipe.cluster else 'false' }}
    window by_column as (partition by column_name)
),

predictive_bins as (
    select surprises.column_name
    from surprises
    inner join {{ ref('uplift_bins') }} as bins
        on
            surprises.column_name = bins.column_name
            and (
                surprises.level = bins.level
                or (surprises.number > bins.above and surprises.number <= bins.up_to)
                or (surprises.number is null and surprises.level is null and bins.bin = 0)
            )
    group by surprises.column_name, bins.bin
    having
        sum(surprises.logged * (1 - surprises.logged)) >= 10
        and power(sum(surprises.weight * surprises.surprise), 2) > 30 * sum(power(surprises.weight * surprises.surprise, 2))
),

predictive as (select distinct column_name from predictive_bins),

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
                -- Where clients recur, thousands of values tie for the commonest.
                and patterns.commonest_rows >= patterns.all_rows - patterns.all_converters
                and patterns.uncommon_rows * (1 - patterns.all_converters / patterns.all_rows) >= 20
                then 'only clients who converted have anything but its commonest value'
            when patterns.values_in_control = 1 and patterns.controls_missed >= 15
                then 'only clients who got an offer have anything but its usual value'
            when ranges.range_found is not null then ranges.range_found
            when predictive.column_name is not null
                then 'it predicts who got the offer beyond uplift_propensity, unless that is wrong'
        end as leak
    from patterns
    inner join features on patterns.column_name = features.column_name
    left join correlations on patterns.column_name = correlations.column_name
    left join ranges on patterns.column_name = ranges.column_name
    left join predictive on patterns.column_name = predictive.column_name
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
