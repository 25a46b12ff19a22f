{% set recipe = uplift.plan().recipe %}
{% set size = [30000, 2000000 // [recipe.features | length, 1] | max] | min %}

with sampled as (
    select
        * {{ uplift.by_engine('exclude', 'except') }} (weight, converted),
        weight * row_weight as weight,
        -- A leak follows the event itself, also where the goal is to have less of it.
        converted <> {{ 'true' if recipe.goal == 'decrease' and recipe.is_conversion else 'false' }} as converted,
        if(is_from_results, null, 0e0{% for offer in recipe.offers %} + logged_{{ loop.index }}{% endfor %}) as logged
    from ({{ uplift.with_sample_weights(ref('uplift_history'), size) }}) as history
    where weight is not null
)

{{ uplift.feature_values('sampled', 'row_key, arm, outcome, converted, weight, logged', recipe.features) }}
