{{ config(materialized='view') }}

{% set plan = uplift.plan() %}
{% set columns = dict(
    dict.fromkeys(['ranking', 'client_id', 'treated', 'control', 'rows_above', 'rows_through', 'row_count'], 'int'),
    **dict.fromkeys(['g', 'truth', 'score', 'g_above'], 'double')
) %}

with places as ({{ uplift.of_active_model('uplift_places', columns, plan) }}),

rankings as ({{ uplift.ranking_rows(plan) }})

-- A send cost moves every row alike, so a new one needs no new sort.
select
    places.model_id,
    rankings.offer,
    rankings.target,
    rankings.learner,
    places.client_id,
    places.treated,
    places.control,
    places.truth,
    places.rows_above,
    places.rows_through,
    places.row_count,
    places.score - if(rankings.learner_number < {{ plan.learners | length }}, rankings.send_cost, 0) as score,
    places.g - rankings.send_cost as g,
    places.g_above - rankings.send_cost * (places.rows_above + places.rows_through) / 2 as g_above
from places
inner join rankings on places.ranking = rankings.ranking
