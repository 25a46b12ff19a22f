select * from {{ ref('uplift_options') }}
where client_id in (select sampled.client_id from {{ ref('uplift_client_sample') }} as sampled)
