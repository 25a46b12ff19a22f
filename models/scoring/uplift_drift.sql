with bins as ({{ uplift.diagnostic('uplift_bins') }}),

clients as (
    select
        column_name,
        bin,
        count(*) as clients,
        count_if(is_pooled) as pooled,
        count_if(is_outside) as outside
    from {{ ref('uplift_client_bins') }}
    group by column_name, bin
),

shares as (
    select
        bins.feature,
        bins.kind,
        bins.label,
        bins.share as history_share,
        clients.pooled,
        clients.outside,
        sum(clients.clients) over (partition by bins.feature) as clients,
        coalesce(clients.clients, 0) * 1e0 / sum(clients.clients) over (partition by bins.feature) as client_share
    from bins
    left join clients on bins.column_name = clients.column_name and bins.bin = clients.bin
),

ranked as (
    select
        *,
        row_number() over (partition by feature order by round(client_share - history_share, 9) desc, label) as growth_rank
    from shares
    where clients > 0
),

features as (
    select
        feature,
        -- The population stability index. The small addend keeps an empty bin finite.
        sum((client_share - history_share) * ln((client_share + 1e-3) / (history_share + 1e-3))) as psi,
        count(*) * 4e0 / max(clients) as sampling_noise,
        max(if(growth_rank = 1, label, null)) as grown_most,
        max(if(growth_rank = 1, history_share, null)) as history_share,
        max(if(growth_rank = 1, client_share, null)) as client_share,
        case when kind in ('category', 'ordinal') then coalesce(sum(pooled), 0) * 1e0 / max(clients) end as pooled_share,
        coalesce(sum(outside), 0) * 1e0 / max(clients) as outside_share
    from ranked
    group by feature, kind
)

select
    features.feature,
    features.psi,
    features.psi > 0.2 + features.sampling_noise as has_drifted,
    features.grown_most,
    features.history_share,
    features.client_share,
    features.pooled_share,
    features.outside_share,
    active_model.model_id
from features cross join {{ ref('uplift_active_model') }} as active_model
