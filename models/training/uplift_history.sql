{% set plan = uplift.plan() %}
{% set recipe, has_results = plan.recipe, uplift.has_results() %}
{% set rebuilt = (plan.results or {}).event_features %}
{% set harms = range(recipe.harms | length) %}
{% set arms = range(1, recipe.offers | length + 1) | list %}

with past as (
    select
        {% for name in (plan.history or {}).columns or [] if modules.re.match('(f|logged|truth|compared)_', name) %}
            {{ name }},
        {% endfor %}
        client_id,
        client_text,
        unit_id,
        row_weight,
        period_label,
        period_order,
        false as is_from_results,
        coalesce(split = 'test', false) as is_marked_test,
        arm,
        outcome,
        revenue,
        {% for place in harms %}
            harm_{{ place }},
        {% endfor %}
        harm_cost,
        cost
    from ({{ uplift.input_rows(plan.history) }}) as given
),

{% if has_results %}
    {# Of the control and each offer. A new offer that is not yet learned is left out, with the rows that got it. #}
    {% set chances = [] %}
    {% for label in [''] + recipe.offers %}
        {% do chances.append('coalesce(%s, 0e0)' % uplift.json_number('results.propensities', uplift.literal(label))) %}
    {% endfor %}
    -- For campaigns that were frozen with one propensity for all offers.
    explored_offers as (
        select
            campaign,
            array_agg(distinct arm) as arms
        from {{ ref('uplift_campaign_results') }}
        where role = 'explore'
        group by campaign
    ),

    -- Features are as they were when the campaign was frozen, before the offer could change them.
    frozen as (
        select
            {% for feature in recipe.features %}
                {% set field = uplift.json_field('results.features', feature.name | lower) %}
                {% set as_frozen = "coalesce(" ~ field ~ ", '(missing)')" if feature.is_text else 'try_cast(' ~ field ~ ' as double)' %}
                {% if rebuilt and feature.column in rebuilt.columns %}
                    rebuilt.{{ feature.column }},
                {% else %}
                    {{ as_frozen }} as {{ feature.column }},
                {% endif %}
            {% endfor %}
            {% for k in arms %}
                case
                    when results.propensities is not null then {{ chances[k] }} / ({{ chances | join(' + ') }})
                    when results.role in ('target', 'holdout') then if(results.offer_arm = {{ k }}, results.propensity, 0e0)
                    else if(array_contains(explored_offers.arms, {{ k }}), results.propensity, 0e0)
                end as logged_{{ k }},
            {% endfor %}
            {% for name in (plan.history or {}).columns or [] if modules.re.match('(truth|compared)_', name) %}
                cast(null as double) as {{ name }},
            {% endfor %}
            results.client_id,
            results.client_id as client_text,
            {{ 'results.unit_id' if recipe.cluster else 'results.client_id' }} as unit_id,
            coalesce(cast({{ uplift.json_field('results.features', 'uplift_weight') }} as double), 1e0) as row_weight,
            results.campaign as period_label,
            results.frozen_at as period_order,
            true as is_from_results,
            cast(null as boolean) as is_marked_test,
            results.arm,
            results.outcome,
            results.revenue,
            {% for place in harms %}
                results.harm_{{ place }},
            {% endfor %}
            results.harm_cost,
            results.cost
        from {{ ref('uplift_campaign_results') }} as results
        left join explored_offers on results.campaign = explored_offers.campaign
        {% if rebuilt %}
            left join ({{ uplift.input_rows(rebuilt) }}) as rebuilt
                on results.campaign = rebuilt.campaign and results.client_id = rebuilt.client_id
        {% endif %}
        -- `uplift_result_checks` refuses the incomplete rows.
        where
            results.is_learned and results.propensity > 0 and results.features is not null
            and results.outcome + results.revenue + results.cost + results.harm_cost + results.arm is not null
    ),
{% endif %}

pooled as (
    select * from past
    {% if has_results %}
        union all
        select * from frozen
    {% endif %}
),

-- Samples follow the client's hash. Splits and folds follow the unit's place, and variances its key.
keyed as (
    select
        * {{ uplift.by_engine('exclude', 'except') }} (client_text),
        {{ uplift.stable_hash('client_text') }} as client_hash,
        {{ uplift.quick_hash('unit_id') if recipe.clients_recur else 'cast(null as bigint)' }} as unit_key,
        {{ uplift.quick_hash('client_id, period_label, is_from_results') }} as row_key
    from pooled
),

{% if recipe.cluster %}
    -- Clusters may be few, so each arm deals its own in turn to the folds, and within those to the buckets.
    clusters as (
        select
            unit_id,
            row_number() over (partition by min(arm) order by {{ uplift.stable_hash('unit_id') }}, unit_id) - 1 as turn
        from pooled
        group by unit_id
    ),

    placed as (
        select
            keyed.*,
            clusters.turn % 4 as fold,
            clusters.turn + 2 * floor(clusters.turn / 4) as place
        from keyed
        left join clusters on keyed.unit_id = clusters.unit_id
    )
{% else %}
    placed as (
        select
            *,
            client_hash % 4 as fold,
            floor(client_hash / 4) as place
        from keyed
    )
{% endif %}

select
    placed.* {{ uplift.by_engine('exclude', 'except') }} (unit_id, fold, place, period_order),  -- noqa: RF03
    {% if recipe.periods != 'one' %}
        periods.period,
        periods.period_group,
    {% else %}
        0 as period,
        0 as period_group,
    {% endif %}
    {{ 'true' if not recipe.score_period else 'placed.period_label = ' ~ uplift.literal(recipe.score_period) }} as is_scored_period,
    placed.unit_id is not null as has_unit,
    placed.outcome <> 0 as converted,
    cast(placed.fold as int) as fold,
    cast(placed.place % 60 as int) as bucket,
    {% if recipe.split and recipe.clients_recur %}
        coalesce(bool_or(placed.is_marked_test) over (partition by placed.unit_key), placed.fold = 0) as is_test
    {% elif recipe.split %}
        placed.is_marked_test as is_test
    {% else %}
        placed.fold = 0 as is_test
    {% endif %}
from placed
{% if recipe.periods != 'one' %}
    -- Scores for all periods are a mean over the groups, which are then fewer.
    left join (
        select
            is_from_results,
            period_label,
            (row_number() over in_order) - 1 as period,
            (ntile({{ 50 if recipe.score_period else 12 }}) over in_order) - 1 as period_group
        from (select distinct is_from_results, period_label, period_order from pooled) as labels
        window in_order as (order by {{ 'is_from_results, ' if not (plan.history or {}).is_dated }}period_order, period_label)
    ) as periods
        on placed.is_from_results = periods.is_from_results and placed.period_label = periods.period_label
{% endif %}
