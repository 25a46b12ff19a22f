{{ config(materialized='view') }}

{% set plan = uplift.plan() %}
{% set columns = plan.clients %}

with given as (
    select
        {% if columns.period %}
            row_number() over (partition by {{ columns.id.sql }} order by {{ columns.period.sql }} desc) as newness,
        {% endif %}
        {% for feature in plan.features %}
            {{ uplift.column_as_feature(columns.features[loop.index0], feature) }} as {{ feature.column }},
        {% endfor %}
        {{ uplift.column_as_number(columns.eligible or 1) }} as eligibility,
        {{ columns.id.sql }} as client_id
    from {{ ref('uplift_raw_clients') }}
)

select
    *,
    -- Unknown consent is no consent.
    coalesce(eligibility = 1, false) as eligible
from given
{% if columns.period %}
    where newness = 1
{% endif %}
