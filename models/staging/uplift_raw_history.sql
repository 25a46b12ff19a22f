{{ config(materialized='view', enabled=uplift.is_training()) }}

{{ uplift.input_rows('history') }}
