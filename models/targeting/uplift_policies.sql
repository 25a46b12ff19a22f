{% set recipe = uplift.plan().recipe %}
{% set caps = uplift.caps() %}
{% set whole_budget = uplift.number(1e200 if caps.whole_budget is none else caps.whole_budget) %}
{% set offers = caps.scored_offers | length %}

with heldout as (select * from {{ ref('uplift_heldout_options') }}),

sizes as (
    select
        sum(size) as heldout_size,
        {{ caps.counts.reached }} as eligible_clients
    from heldout
    where is_usual
),

{% if caps.is_priced or caps.is_eligible_by_offer %}
    -- Past rows have no group or stock. So each offer goes to as many of them as of the list, band by band of its score.
    listed as (
        select
            *,
            ntile(20) over (partition by offer order by gain, client_id) as band
        from {{ ref('uplift_sample_options') }}
        where supported
    ),

    bands as (
        select
            listed.offer,
            listed.band,
            1e0 * count(*) / sum(count(*)) over (partition by listed.offer) as share
        from listed
        inner join {{ ref('uplift_audience') }} as audience on listed.client_id = audience.client_id and listed.offer = audience.offer
        group by listed.offer, listed.band
    ),

    audience as (
        select
            offer,
            count(*) as clients,
            avg(expected_cost) as cost
        from {{ ref('uplift_audience') }}
        group by offer
    ),

    banded as (
        select
            *,
            least(20, ceil(20 * sum(weight) over (partition by offer order by gain, client_id) / sum(weight) over (partition by offer))) as band
        from heldout
        where weight > 0
    ),

    steps as (
        select
            banded.client_id,
            banded.weight,
            banded.gain,
            audience.cost as step_cost,
            banded.g as step_g,
            audience.clients * bands.share / sizes.eligible_clients * sizes.heldout_size
            / sum(banded.weight) over (partition by banded.offer, banded.band) as part
        from banded
        inner join bands on banded.offer = bands.offer and banded.band = bands.band
        inner join audience on banded.offer = audience.offer
        cross join sizes
    ),
{% else %}
    -- The audience's own rule, with the same budget or head count for each client.
    caps as (
        select
            {{ uplift.cap(caps, 'budget') }} * (1 - 1e-12) * heldout_size / greatest(eligible_clients, 1) as budget,
            {{ uplift.cap(caps, 'max_clients') }} * (1 - 1e-12) * heldout_size / greatest(eligible_clients, 1) as head_count
        from sizes
    ),

    options as (
        select * from heldout
        where gain > 0 and {{ 'false' if caps.is_held_back else 'true' }}
    ),

    ranked as (
        {% if caps.limits.budget %}
            {{ uplift.hull('options', offers) }}
        {% else %}
            select
                *,
                gain as priority,
                cost as step_cost
            from ({{ uplift.best_per_client('options', 'gain', offers) }}) as best
        {% endif %}
    ),

    hull as (
        select
            *,
            {{ uplift.cell_of('priority') }} as cell,
            g - coalesce({{ uplift.on_step_before('g', offers) }}, 0) as step_g
        from ranked
    ),

    running_total as ({{ uplift.running_total('hull', 'weight') }}),

    steps as (
        select
            hull.*,
            least(
                {{ uplift.part_before('caps.budget', 'running_total.spent_before', 'running_total.spent') }},
                {{ uplift.part_before('caps.head_count', 'running_total.taken_before', 'running_total.taken') }}
            ) as part
        from hull
        inner join running_total on hull.cell = running_total.cell
        cross join caps
    ),
{% endif %}

{# A hull's steps build on each other. Bands are of different offers, so their chances add up. #}
{% set over_steps = 'sum' if caps.is_priced or caps.is_eligible_by_offer else 'max' %}

by_model as (
    select
        client_id,
        {{ over_steps }}(part) as chance,
        {{ over_steps }}(part * weight) as reach,
        {{ over_steps }}(part * gain) as promised,
        sum(part * step_cost) as spend,
        sum(part * step_g) as earned
    from steps
    group by client_id
),

-- Only some rows of a long history keep the features that rules need.
by_rules as (
    select
        search.row_key as client_id,
        if(heldout.client_id is null, 0e0, 1e0) as chance,
        coalesce(heldout.gain, 0) as promised,
        coalesce(heldout.cost, 0) as spend,
        coalesce(heldout.g, 0) as earned
    from {{ ref('uplift_rule_search') }} as search
    left join heldout on search.row_key = heldout.client_id and search.offer = heldout.offer and heldout.is_eligible
),

by_choice as (
    select
        'model' as policy,
        client_id,
        chance,
        promised,
        spend,
        earned
    from by_model
    union all
    select
        'rules' as policy,
        *
    from by_rules
),

reach as (select coalesce(sum(reach), 0) as sent from by_model),

-- Random and likely buyers go to as many clients as the model does.
usual as (
    select
        heldout.*,
        reach.sent / nullif(sum(heldout.weight) over (partition by heldout.is_usual), 0) as random_chance,
        {% set likeliest_first = 'partition by heldout.is_usual order by heldout.baseline desc' %}
        {{ uplift.part_before(
            'reach.sent',
            '(sum(heldout.weight) over (%s) - sum(heldout.weight) over (partition by heldout.baseline))' % likeliest_first,
            'sum(heldout.weight) over (%s)' % likeliest_first,
        ) }} as likely_chance
    from heldout cross join reach
    where heldout.is_usual
),

policies as (
    {{ uplift.inline_rows({'policy': 'string'}, [['nobody'], ['everybody'], ['random'], ['likely buyers'], ['model'], ['rules']]) }}
),

chances as (
    select
        usual.*,
        policies.policy,
        case policies.policy
            when 'nobody' then 0e0
            when 'everybody' then 1e0
            when 'random' then usual.random_chance
            when 'likely buyers' then usual.likely_chance
            else coalesce(by_choice.chance, 0)
        end as chance,
        by_choice.spend as chosen_spend,
        by_choice.promised as chosen_promised,
        by_choice.earned as chosen_earned
    from usual
    cross join policies
    left join by_choice on usual.client_id = by_choice.client_id and policies.policy = by_choice.policy
    where policies.policy <> 'rules' or by_choice.client_id is not null
),

decisions as (
    select
        *,
        coalesce(chosen_spend, chance * cost) as spend,
        coalesce(chosen_promised, chance * gain) as promised,
        coalesce(chosen_earned, chance * g) as earned
    from chances
),

units as (
    {{ uplift.per_unit('decisions', 'policy', {
        'size': 'size',
        'sent': 'weight * chance',
        'spend': 'weight * spend',
        'earned': 'weight * earned',
        'promised': 'weight * promised',
        'promised_squared': 'weight * promised * promised',
        'over_everybody': 'weight * (earned - g)',
        'over_likely_buyers': 'weight * (earned - g * likely_chance)',
    }) }}
),

means as (
    select
        policy,
        {% for column in ['earned', 'over_everybody', 'over_likely_buyers'] %}
            {{ uplift.mean(column, 'size') }} as {{ column }},
            {{ uplift.heldout_error(column, 'size', recipe) }} as {{ column }}_error,
        {% endfor %}
        {{ uplift.mean('sent', 'size') }} as share_sent,
        {{ uplift.mean('spend', 'size') }} as spend,
        greatest(0, {{ uplift.mean('promised_squared', 'size') }} - power({{ uplift.mean('promised', 'size') }}, 2)) as variance
    from units
    group by policy
)

select
    means.policy,
    targets.target,
    means.share_sent,
    means.spend,
    coalesce(means.spend * sizes.eligible_clients > {{ whole_budget }}, false) as is_over_budget,
    means.earned as estimate,
    -- A short list also differs by chance from the rows that stand for it.
    {{ uplift.interval('means.earned', 'sqrt(power(means.earned_error, 2) + means.variance / greatest(sizes.eligible_clients, 1))') }},
    {% for rival in ['over_everybody', 'over_likely_buyers'] %}
        means.{{ rival }},
        {{ uplift.interval('means.' ~ rival, 'means.' ~ rival ~ '_error', rival ~ '_') }},
    {% endfor %}
    cast(sizes.eligible_clients as bigint) as eligible_clients,
    (select max(weights.reason) from {{ ref('uplift_list_weights') }} as weights) as reason,
    active_model.model_id
from means
inner join {{ ref('uplift_targets') }} as targets on targets.decides_audience
cross join sizes
cross join {{ ref('uplift_active_model') }} as active_model
-- depends_on: {{ ref('uplift_audience') }}
-- depends_on: {{ ref('uplift_sample_options') }}
