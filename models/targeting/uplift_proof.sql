{% set offers = uplift.plan().recipe.offers | length %}

with choices as (
    {{ uplift.best_per_client(ref('uplift_heldout_options'), 'gain', offers) }}
),

units as (
    {{ uplift.per_unit('choices', '1', {'row_count': '1', 'earned': 'if(gain > 0, g, 0)', 'g': 'g'}) }}
),

options as ({{ uplift.options(ref('uplift_sample_scores')) }}),

audience as ({{ uplift.best_per_client('options', 'gain', offers) }})

select
    {{ uplift.mean('earned', 'row_count') }} as estimate,
    {{ uplift.standard_error('earned', 'row_count') }} as standard_error,
    {{ uplift.standard_error('g', 'row_count') }} * sqrt(sum(row_count)) as spread,
    (select avg(audience.gain) from audience) as promised
from units
