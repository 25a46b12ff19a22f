with arms as (
    select
        arm,
        offer as label
    from {{ ref('uplift_offers') }}
    union all
    select
        0 as arm,
        {{ uplift.literal(uplift.plan().recipe.control) }} as label
),

totals as (
    select
        arm,
        count(*) as row_count,
        count(if(is_test, 1, null)) as test_rows,
        count(if(converted, 1, null)) as converters,
        count(if(converted and not is_test, 1, null)) as training_converters,
        sum(row_weight) as size,
        sum(row_weight * outcome) / nullif(sum(row_weight), 0) as mean_outcome,
        sum(row_weight * outcome * outcome) / nullif(sum(row_weight), 0) as mean_square_outcome,
        sum(row_weight * (revenue - cost - harm_cost)) / nullif(sum(row_weight), 0) as mean_profit,
        sum(row_weight * power(revenue - cost - harm_cost, 2)) / nullif(sum(row_weight), 0) as mean_square_profit
    from {{ ref('uplift_history') }}
    group by arm
)

select
    totals.*,
    arms.label,
    totals.size / nullif(sum(totals.size) over (), 0) as share
from totals
inner join arms on totals.arm = arms.arm
