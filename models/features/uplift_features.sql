{{ config(materialized='view', enabled=uplift.is_training()) }}

{{ uplift.encode(ref('uplift_history'), uplift.plan()) }}
