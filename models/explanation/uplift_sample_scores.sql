select
    scores.*,
    sampled.weight
from {{ ref('uplift_scores') }} as scores
inner join {{ ref('uplift_client_sample') }} as sampled on scores.client_id = sampled.client_id
