select
    weights.*,
    active_model.model_id
from ({{ uplift.diagnostic('blend') }}) as weights cross join {{ ref('uplift_active_model') }} as active_model
