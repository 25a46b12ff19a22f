select * from {{ ref('uplift_scores') }}
where eligible and client_id in (select sampled.client_id from {{ ref('uplift_client_sample') }} as sampled)
