{{ config(materialized='view') }}

{{ uplift.input_rows('clients') }}
