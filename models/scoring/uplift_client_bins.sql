with eligible_clients as (
    select * from {{ ref('uplift_client_sample') }}
    where eligible
),

client_values as (
    {{ uplift.feature_values('eligible_clients', 'client_id', uplift.plan().recipe.features) }}
),

bins as ({{ uplift.diagnostic('uplift_bins') }}),

encodings as ({{ uplift.diagnostic('encodings') }}),

ranges as ({{ uplift.diagnostic('ranges') }})

select
    client_values.client_id,
    client_values.column_name,
    coalesce(level_bins.bin, number_bins.bin, 0) as bin,
    case
        when client_values.level is not null then encodings.code is null and client_values.level <> '(missing)'
    end as is_pooled,
    client_values.number not between ranges.low and ranges.high as is_outside
from client_values
left join bins as level_bins
    on client_values.column_name = level_bins.column_name and client_values.level = level_bins.level
left join bins as number_bins
    on
        client_values.column_name = number_bins.column_name
        and client_values.number > number_bins.above
        and client_values.number <= number_bins.up_to
left join encodings
    on client_values.column_name = encodings.column_name and client_values.level = encodings.level
left join ranges on concat('x_', client_values.column_name) = ranges.column_name
