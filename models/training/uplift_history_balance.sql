with bins as (select * from {{ ref('uplift_bins') }}),

-- A number is compared as it is, and a category by each of its common levels.
terms as (
    select distinct
        column_name,
        feature,
        level
    from bins
    where level is not null or kind in ('number', 'date')
),

weighted as (
    select
        offers.offer,
        history_values.arm,
        terms.feature,
        terms.level,
        history_values.weight as before_weight,
        if(
            chances.supported, history_values.weight / if(chances.arm = 0, chances.control_propensity, chances.propensity), 0
        ) as after_weight,
        if(terms.level is null, history_values.number, cast(history_values.level = terms.level as int)) as term
    from {{ ref('uplift_history_values') }} as history_values
    inner join {{ ref('uplift_propensities') }} as chances on history_values.row_key = chances.row_key
    inner join {{ ref('uplift_offers') }} as offers on chances.offer_arm = offers.arm
    inner join terms on history_values.column_name = terms.column_name
    where chances.arm in (0, chances.offer_arm)
),

by_arm as (
    select
        offer,
        feature,
        level,
        if(arm > 0, 1, -1) as side,
        sum(before_weight * term) / sum(before_weight) as mean_before,
        sum(before_weight * term * term) / sum(before_weight) as mean_square,
        sum(after_weight * term) / nullif(sum(after_weight), 0) as mean_after
    from weighted
    where abs(term) < 1e100
    group by offer, feature, level, arm
),

spreads as (
    select
        offer,
        feature,
        level,
        sum(side * mean_before) as gap_before,
        if(count(mean_after) = 2, sum(side * mean_after), null) as gap_after,
        -- The floor keeps rounding in a constant column from passing for a difference.
        nullif(sqrt(greatest(avg(mean_square - mean_before * mean_before), 1e-12 * avg(mean_square))), 0) as spread
    from by_arm
    group by offer, feature, level
    having count(*) = 2
)

select
    offer,
    feature,
    level,
    gap_before / spread as difference_before,
    gap_after / spread as difference_after
from spreads
