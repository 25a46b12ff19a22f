{% set active_model = ref('uplift_active_model') %}
{% set stored = uplift.rows('select diagnostics from ' ~ active_model) if uplift.is_built(active_model) else [] %}
{% set weights = fromjson(stored[0].diagnostics).blend if stored else [] %}

with weights as (
    {{ uplift.inline_rows({'offer': 'string', 'target': 'string', 'candidate': 'string', 'weight': 'double'}, weights) }}
)

select
    weights.*,
    active_model.model_id
from weights cross join {{ active_model }} as active_model
