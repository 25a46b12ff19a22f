{% set recipe = uplift.plan().recipe %}
{% set cause = 'uplift_propensity, which is at or near 0 or 1' if recipe.propensity else 'the period, as some lack it or the control' %}

with support as (
    select * from {{ ref('uplift_history_overlap') }}
    where bin is null
),

balance as (select * from {{ ref('uplift_history_balance') }}),

offers as (
    select
        offer,
        min(supported_rows) as least_supported,
        max(supported_rows * 1e0 / row_count) as best_share,
        sum(row_count - supported_rows) as unsupported,
        sum(row_count) as row_count,
        min(effective_rows / nullif(supported_rows, 0)) as efficiency,
        sqrt(sum(1 / nullif(least(effective_rows, 10000), 0))) as noise
    from support
    group by offer
),

by_feature as (
    select
        offer,
        feature,
        max(abs(difference_before)) as before_weighting,
        max(abs(difference_after)) as after_weighting
    from balance
    group by offer, feature
),

ranked as (
    select
        *,
        row_number() over (partition by offer order by before_weighting desc nulls last, feature asc) as rank_before,
        row_number() over (partition by offer order by after_weighting desc nulls last, feature asc) as rank_after
    from by_feature
),

features as (
    select
        offer,
        concat_ws(
            ', ',
            {% for rank in [1, 2, 3] %}
                max(
                    case when rank_before = {{ rank }} and before_weighting > 0.1 then concat('"', feature, '"') end
                ){{ ',' if not loop.last }}
            {% endfor %}
        ) as deciding,
        max(case when rank_after = 1 then feature end) as least_balanced,
        max(after_weighting) as imbalance
    from ranked
    group by offer
),

findings as (
    select
        offers.*,
        nullif(features.deciding, '') as deciding,
        features.least_balanced,
        features.imbalance
    from offers
    left join features on offers.offer = features.offer
),

-- Where the arms are alike in every feature, only the propensity's other inputs can keep them apart.
explained as (
    select
        *,
        if(deciding is null, null, concat('The features decide who got "', offer, '", above all ', deciding)) as by_features,
        concat('Who got "', offer, '" follows from {{ cause }}') as by_design
    from findings
)

select
    'overlap' as check_name,
    offer as subject,
    {{ uplift.verdict(
        'fail',
        'least_supported < 25 or best_share < 0.05',
        '{coalesce(by_features, by_design)}: {unsupported} of {row_count} rows have no comparable
        client in the other arm, and one arm keeps only {least_supported}. Its effect cannot be told from this history.
        Leave out a feature that was recorded after sending, or run a campaign with a random holdout.',
        'Both arms of "{offer}" hold enough comparable clients.',
    ) }}
from explained

union all

select
    'support' as check_name,
    offer as subject,
    {{ uplift.verdict(
        'warn',
        'unsupported > 0.01 * row_count',
        '{unsupported} of {row_count} rows have no overlap: clients like them always or never got the offer.
        {coalesce(by_features, by_design)}. The average effect leaves them out.',
        'Nearly every row has comparable clients with and without "{offer}".',
    ) }}
from explained

union all

select
    'balance' as check_name,
    offer as subject,
    {{ uplift.verdict(
        'warn',
        'imbalance > greatest(0.1, 4 * noise)',
        'After weighting, those who got "{offer}" still differ from the control in "{least_balanced}", by
        {round(imbalance, 2)} standard deviations. The effect rests more on the outcome model: see uplift_balance.',
        'After weighting, those who got "{offer}" resemble the control in every feature.',
    ) }}
from explained

union all

select
    'extreme_weights' as check_name,
    offer as subject,
    {{ uplift.verdict(
        'warn',
        'efficiency < 0.25',
        'A few rows carry large weights for "{offer}": one arm is worth only {cast(round(100 * efficiency) as int)}% of its
        rows, which widens the intervals. See uplift_support.',
        'No arm of "{offer}" rests on a few heavily weighted rows.',
    ) }}
from explained
