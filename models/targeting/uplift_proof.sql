{% set recipe = uplift.plan().recipe %}
{% set offers = uplift.brief().scored_offers | length %}

with heldout as (
    select * from {{ ref('uplift_heldout_options') }}
    where is_eligible
),

choices as ({{ uplift.best_per_client('heldout', 'gain', offers) }}),

units as (
    {{ uplift.per_unit('choices', none, {'size': 'row_weight', 'earned': 'if(gain > 0, row_weight * g, 0)', 'g': 'row_weight * g'}) }}
),

options as (
    select * from {{ ref('uplift_sample_options') }}
    where is_worthwhile
),

audience as ({{ uplift.best_per_client('options', 'gain', offers) }})

select
    {{ uplift.mean('earned', 'size') }} as estimate,
    {{ uplift.heldout_error('earned', 'size', recipe) }} as standard_error,
    {{ uplift.heldout_error('g', 'size', recipe) }} * sqrt(sum(size)) as spread,
    (select avg(audience.gain) from audience) as promised
from units
