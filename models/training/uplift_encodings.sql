{{ config(pre_hook="{{ uplift.stop_on_failure([ref('uplift_input_checks'), ref('uplift_history_checks')]) }}") }}

{% set features = uplift.plan().recipe.features %}
{% set ordered_levels = [] %}
{% for feature in features %}
    {% for level in feature.levels %}
        {% do ordered_levels.append([feature.column, 'ordinal', level, loop.index]) %}
    {% endfor %}
{% endfor %}

with training_rows as (
    select * from {{ ref('uplift_history') }}
    where not is_test
),

levels as (
    select
        '' as column_name,
        '' as level,
        0 as row_count,
        0 as first_hash
    where false
    {% for feature in features if feature.kind == 'category' %}
        union all
        select
            '{{ feature.column }}' as column_name,
            {{ feature.column }} as level,
            count(*) as row_count,
            min(client_hash) as first_hash
        from training_rows
        group by {{ feature.column }}
        -- Rarer levels teach nothing, and are pooled with the unseen ones as other.
        having count(*) >= 5
    {% endfor %}
),

-- Codes follow size and not spelling, so that relabelling a level changes no score.
coded as (
    select
        column_name,
        level,
        if(count(*) over (partition by column_name) <= 12, 'one_hot', 'code') as encoding,
        cast(row_number() over (partition by column_name order by row_count desc, first_hash asc, level asc) as int) as code
    from levels
)

select
    column_name,
    encoding,
    level,
    code
from coded
where code <= 250

union all

{{ uplift.inline_rows({'column_name': 'string', 'encoding': 'string', 'level': 'string', 'code': 'int'}, ordered_levels) }}
