with features as (select * from {{ ref('uplift_feature_names') }}),

by_value as (
    select
        column_name,
        number,
        level,
        sum(weight) / nullif(sum(sum(weight)) over (partition by column_name), 0) as share,
        count(*) as row_count,
        count(number) over (partition by column_name) as distinct_numbers
    from {{ ref('uplift_history_values') }}
    group by column_name, number, level
),

-- Numbers go in fifths, unless they take only a few values. Bin 0 is for missing numbers and other levels.
binned as (
    select
        *,
        case
            when level is not null
                then if(share >= 0.005, row_number() over (partition by column_name order by round(share, 9) desc, level), 0)
            when number is null then 0
            when distinct_numbers <= 7 then row_number() over in_order
            else ceil(5 * round((sum(share) over in_order) - share / 2, 9))
        end as position
    from by_value
    window in_order as (partition by column_name order by number nulls last)
),

bins as (
    select
        column_name,
        cast(if(position <= 12, position, 0) as int) as bin,
        min(number) as lowest,
        max(number) as highest,
        max(if(position between 1 and 12, level, null)) as level,
        sum(share) as share
    from binned
    group by column_name, bin
),

-- A client may have a missing number or a new level although no past row had.
complete as (
    select * from bins
    union all
    select
        column_name,
        0 as bin,
        null as lowest,
        null as highest,
        null as level,
        0e0 as share
    from features
    where column_name not in (
        select bins.column_name from bins
        where bins.bin = 0
    )
),

named as (
    select
        complete.*,
        features.feature,
        features.kind,
        {{ uplift.readable('complete.lowest', "features.kind = 'date'") }} as lowest_text,
        {{ uplift.readable('complete.highest', "features.kind = 'date'") }} as highest_text
    from complete
    inner join features on complete.column_name = features.column_name
)

select
    column_name,
    feature,
    kind,
    bin,
    level,
    share,
    case
        when level is not null then level
        when bin = 0 then if(kind in ('category', 'ordinal'), '(other)', '(missing)')
        when lowest_text = highest_text then lowest_text
        else concat(lowest_text, ' to ', highest_text)
    end as label,
    case when highest is not null then coalesce(lag(highest) over in_order, -1e300) end as above,
    case when highest is not null then if(lead(bin) over in_order is null, 1e300, highest) end as up_to
from named
window in_order as (partition by column_name order by bin)
