{{ config(materialized='view', enabled=uplift.settings().results is not none) }}

{{ uplift.input_rows('results') }}
