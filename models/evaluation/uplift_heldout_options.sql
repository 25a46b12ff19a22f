select
    -- Each period of a client is a chance of its own to send an offer.
    concat(cast(client_id as string), '|', cast(period as string)) as client_id,
    cast(client_id as string) as person_id,
    offer,
    supported,
    score_0 as gain,
    expected_cost as cost,
    baseline,
    coalesce(g, 0) as g,
    model_id
from {{ ref('uplift_dr_scores') }}
where is_test and target = '{{ uplift.plan().targets | last }}'
