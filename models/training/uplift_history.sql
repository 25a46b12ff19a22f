{% set plan = uplift.plan() %}
{% set recipe, has_results = plan.recipe, 'results' in uplift.given() %}
{% set arms = range(1, recipe.offers | length + 1) | list %}

with past as (
    select
        {% for name in (plan.history or {}).columns or [] if modules.re.match('(f|logged|truth|compared)_', name) %}
            {{ name }},
        {% endfor %}
        client_id,
        unit_id,
        period_label,
        false as is_from_results,
        coalesce(split = 'test', false) as is_marked_test,
        arm,
        outcome,
        {{ uplift.earned('outcome', 'unit_revenue') }} as revenue,
        {{ uplift.paid('outcome', 'arm <> 0', 'unit_cost') }} as cost
    from ({{ uplift.input_rows(plan.history) }}) as given
),

{% if has_results %}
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
                {{ "coalesce(" ~ field ~ ", '(missing)')" if feature.is_text else 'try_cast(' ~ field ~ ' as double)' }} as {{ feature.column }},
            {% endfor %}
            {% for k in arms %}
                case
                    when results.role in ('target', 'holdout') then if(results.offer_arm = {{ k }}, results.propensity, 0e0)
                    else if(array_contains(explored_offers.arms, {{ k }}), results.propensity, 0e0)
                end as logged_{{ k }},
            {% endfor %}
            {% for name in (plan.history or {}).columns or [] if modules.re.match('(truth|compared)_', name) %}
                cast(null as double) as {{ name }},
            {% endfor %}
            results.client_id,
            results.client_id as unit_id,
            results.campaign as period_label,
            true as is_from_results,
            cast(null as boolean) as is_marked_test,
            results.arm,
            results.outcome,
            results.revenue,
            results.cost
        from {{ ref('uplift_campaign_results') }} as results
        left join explored_offers on results.campaign = explored_offers.campaign
        -- `uplift_result_checks` refuses the rows that this leaves out.
        where results.client_id is not null and results.outcome + results.revenue + results.cost + results.arm is not null
    ),
{% endif %}

pooled as (
    select * from past
    {% if has_results %}
        union all
        select * from frozen
    {% endif %}
),

-- Splits, folds and samples follow the unit's hash, and variances its key.
keyed as (
    select
        *,
        {{ uplift.stable_hash('unit_id') }} as unit_hash,
        {{ uplift.quick_hash('unit_id') if recipe.clients_recur else 'cast(null as bigint)' }} as unit_key,
        {{ uplift.quick_hash('client_id, period_label, is_from_results') }} as row_key
    from pooled
)

select
    keyed.* {{ uplift.by_engine('exclude', 'except') }} (unit_id),
    {% if recipe.clients_recur %}
        periods.period,
        periods.period_group,
    {% else %}
        0 as period,
        0 as period_group,
    {% endif %}
    keyed.outcome <> 0 as converted,
    cast(keyed.unit_hash % 4 as int) as fold,
    cast(floor(keyed.unit_hash / 4) % 60 as int) as bucket,
    {% if recipe.split and recipe.clients_recur %}
        coalesce(bool_or(keyed.is_marked_test) over (partition by keyed.unit_key), keyed.unit_hash % 4 = 0) as is_test
    {% elif recipe.split %}
        keyed.is_marked_test as is_test
    {% else %}
        keyed.unit_hash % 4 = 0 as is_test
    {% endif %}
from keyed
{% if recipe.clients_recur %}
    left join (
        select
            is_from_results,
            period_label,
            (row_number() over in_order) - 1 as period,
            (ntile(50) over in_order) - 1 as period_group
        from (select distinct is_from_results, period_label from pooled) as labels
        window in_order as (order by is_from_results, try_cast(period_label as double) nulls last, period_label)
    ) as periods
        on keyed.is_from_results = periods.is_from_results and keyed.period_label = periods.period_label
{% endif %}
