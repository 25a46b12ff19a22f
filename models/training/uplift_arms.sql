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
        avg(outcome) as mean_outcome,
        avg(outcome * outcome) as mean_square_outcome,
        avg(revenue - cost) as mean_profit,
        avg(power(revenue - cost, 2)) as mean_square_profit
    from {{ ref('uplift_history') }}
    group by arm
)

select
    totals.*,
    arms.label,
    totals.row_count * 1e0 / sum(totals.row_count) over () as share
from totals
inner join arms on totals.arm = arms.arm
