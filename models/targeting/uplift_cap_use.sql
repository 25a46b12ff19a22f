{% set caps = uplift.caps() %}

with limits as (
    {% for kind in ['stock', 'budget', 'max_clients'] %}
        {{ 'union all' if not loop.first }}
        select
            '{{ kind }}' as cap,
            *
        from ({{ uplift.limits(caps, kind) }}) as of_kind
    {% endfor %}
),

sends as (
    select
        audience.offer,
        {{ 'reach.budget_group' if caps.groups else "''" }} as budget_group,
        count(*) as clients,
        sum(audience.expected_cost) as spend
    from {{ ref('uplift_audience') }} as audience
    {% if caps.groups %}
        inner join {{ ref('uplift_reach') }} as reach on audience.client_id = reach.client_id
    {% endif %}
    group by all
),

used as (
    select
        limits.cap,
        limits.subject,
        limits.allowed,
        limits.price,
        limits.allowed - limits.remaining + coalesce(sum(if(limits.cap = 'budget', sends.spend, sends.clients)), 0) as used
    from limits
    left join sends on limits.subject = case limits.cap when 'stock' then sends.offer when 'budget' then sends.budget_group else '' end
    group by limits.cap, limits.subject, limits.allowed, limits.remaining, limits.price
)

select
    cap,
    nullif(subject, '') as subject,
    allowed,
    used,
    price > 0 as is_binding,
    price
from used
-- depends_on: {{ ref('uplift_reach') }}
