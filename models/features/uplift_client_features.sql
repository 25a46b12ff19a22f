{{ config(materialized='view') }}

{{ uplift.encode(ref('uplift_clients'), uplift.plan()) }}
