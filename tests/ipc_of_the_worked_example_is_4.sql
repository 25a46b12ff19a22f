{{ config(enabled=adapter.config.project_name == 'uplift') }}

{% set seed = ref('uplift_ipc_example') %}
{# `dbt run` loads no seed, and `dbt test` should pass after it. #}
{% set file = uplift.seed_file('uplift_ipc_example', seed) if target.type == 'duckdb' else none %}

with targets as (
    select {{ uplift.ipc_target('profit', "arm = 'offer'", "arm = 'control'", 'propensity', '1 - propensity') }} as z
    from {{ uplift.literal(file) if file else seed }}
    where profit <> 0
)

select avg(z) as ipc from targets
having count(*) <> 3 or abs(avg(z) - 4) > 1e-9
