{{ config(enabled=adapter.config.project_name == 'uplift') }}

-- From Proença and Moraes (2023): the converters of three controls and three clients with the offer.
with converters as (
    {{ uplift.inline_rows({'arm': 'string', 'profit': 'double'}, [['control', 10], ['offer', 8], ['offer', 8]]) }}
),

targets as (
    select {{ uplift.ipc_target('profit', "arm = 'offer'", "arm = 'control'", '5e-1', '5e-1') }} as z
    from converters
)

select avg(z) as ipc from targets
having count(*) <> 3 or abs(avg(z) - 4) > 1e-9
