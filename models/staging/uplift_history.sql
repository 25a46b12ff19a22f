{{ config(enabled=uplift.is_training()) }}

{% set plan = uplift.plan() %}
{% set has_results = uplift.settings().results is not none %}
{% set arms = range(1, plan.offers | length + 1) | list %}
{% set arm = uplift.arm_of_label(uplift.column_as_text(plan.treatment), plan) %}
{% set outcome = uplift.column_as_number(plan.outcome) %}

with past as (
    select
        {% for feature in plan.features %}
            {{ uplift.column_as_feature(feature.source, feature) }} as {{ feature.column }},
        {% endfor %}
        {% for k in arms %}
            {{ uplift.column_as_number(plan.propensity[k - 1] if plan.propensity else none) }} as logged_{{ k }},
            {{ uplift.column_as_number(plan.true_effect[k - 1] if plan.true_effect else none) }} as truth_{{ k }},
        {% endfor %}
        {% for column in plan.compare %}
            {{ uplift.column_as_number(column) }} as compared_{{ loop.index0 }},
        {% endfor %}
        {{ uplift.column_as_text(plan.id) if has_results else plan.id.sql }} as client_id,
        {{ uplift.stable_hash(uplift.column_as_text(plan.id)) }} as client_hash,
        {{ uplift.column_as_text(plan.period) if plan.period else "''" }} as period_label,
        false as is_from_results,
        {% if plan.split %}
            coalesce(lower(trim(cast({{ plan.split.sql }} as string))) = 'test', false) as is_marked_test,
        {% endif %}
        {{ arm }} as arm,
        {{ outcome }} as outcome,
        {{ uplift.earned(outcome, uplift.column_as_number(plan.revenue)) }} as revenue,
        {{ uplift.paid(outcome, arm, uplift.amount_of_arm(arm, plan.cost)) }} as cost
    from {{ ref('uplift_raw_history') }}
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
            {% for feature in plan.features %}
                {% set field = uplift.json_field('results.features', feature.name | lower) %}
                {{ "coalesce(" ~ field ~ ", '(missing)')" if feature.is_text else 'try_cast(' ~ field ~ ' as double)' }} as {{ feature.column }},
            {% endfor %}
            {% for k in arms %}
                case
                    when results.role in ('target', 'holdout') then if(results.offer_arm = {{ k }}, results.propensity, 0e0)
                    else if(array_contains(explored_offers.arms, {{ k }}), results.propensity, 0e0)
                end as logged_{{ k }},
                cast(null as double) as truth_{{ k }},
            {% endfor %}
            {% for column in plan.compare %}
                cast(null as double) as compared_{{ loop.index0 }},
            {% endfor %}
            results.client_id,
            {{ uplift.stable_hash('results.client_id') }} as client_hash,
            results.campaign as period_label,
            true as is_from_results,
            {% if plan.split %}
                cast(null as boolean) as is_marked_test,
            {% endif %}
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
)

select
    pooled.*,
    {% if plan.clients_recur %}
        periods.period,
        periods.period_group,
    {% else %}
        0 as period,
        0 as period_group,
    {% endif %}
    pooled.outcome <> 0 as converted,
    cast(floor(pooled.client_hash / 4) % 60 as int) as bucket,
    {% if plan.split and plan.clients_recur %}
        coalesce(bool_or(pooled.is_marked_test) over (partition by pooled.client_id), pooled.client_hash % 4 = 0) as is_test
    {% elif plan.split %}
        pooled.is_marked_test as is_test
    {% else %}
        pooled.client_hash % 4 = 0 as is_test
    {% endif %}
from pooled
{% if plan.clients_recur %}
    left join (
        select
            is_from_results,
            period_label,
            (row_number() over in_order) - 1 as period,
            (ntile(50) over in_order) - 1 as period_group
        from (select distinct is_from_results, period_label from pooled) as labels
        window in_order as (order by is_from_results, try_cast(period_label as double) nulls last, period_label)
    ) as periods
        on pooled.is_from_results = periods.is_from_results and pooled.period_label = periods.period_label
{% endif %}
