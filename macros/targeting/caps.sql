{# What may be sent, from rows of `uplift_scores`. Without revenue, the gain is the uplift. #}
{% macro client_options(scores, plan) -%}
    (
        select client_id, offer, uplift, profit_uplift, baseline, model_id,
            {{ 'profit_uplift' if plan.has_revenue else 'uplift' }} as gain, expected_cost as cost
        from {{ scores }}
        where eligible and supported
    )
{%- endmacro %}


{#
    Each eligible client's row of `uplift_scores` for one offer drawn at random, and whether the
    client is drawn to explore it, should the audience leave them out.
#}
{% macro exploration_draws(settings, plan) -%}
    select scores.*, {{ uplift.draw('scores.client_id', 'explore:' ~ settings.campaign) }} < {{ uplift.number(settings.explore) }} as is_drawn
    from {{ ref('uplift_scores') }} as scores
    inner join ({{ uplift.offer_rows(plan) }}) as offers on scores.offer = offers.offer
    where offers.arm = {{ 1 if plan.offers | length == 1 else 'ceil(' ~ uplift.draw('scores.client_id', 'offer:' ~ settings.campaign) ~ ' * ' ~ plan.offers | length ~ ')' }}
{%- endmacro %}


{#
    The caps that are left for the audience. Exploration is paid for first, as if the audience held
    none of the clients drawn for it, so the two together never pass a cap.
#}
{% macro audience_caps(settings, plan) %}
    {% set draws = uplift.exploration_draws(settings, plan) %}
    {% set caps = {'budget': settings.budget, 'max_clients': settings.max_clients} %}
    {% if uplift.is_building() and settings.explore and caps.values() | reject('none') | list %}
        {% set reserved = uplift.rows(
            'select coalesce(sum(expected_cost), 0) as budget, count(*) as max_clients from (' ~ draws ~ ') as draws where eligible and is_drawn'
        )[0] %}
        {% for name, cap in caps.items() if cap is not none %}
            {% if reserved[name] > cap %}
                {% do uplift.refuse(['uplift_explore alone would take ' ~ reserved[name] | round | int ~ ', but uplift_' ~ name ~ ' is ' ~ cap ~ '. Explore less, or raise the cap.']) %}
            {% endif %}
            {% do caps.update({name: cap - reserved[name] | float}) %}
        {% endfor %}
    {% endif %}
    {% do return(caps) %}
{% endmacro %}


{#
    The settings for a model that may run on its own, to try another budget. It is refused unless
    the last full run finished with the same scoring settings, so tables of two runs never mix.
#}
{% macro targeting_settings(plan) %}
    {% set settings = uplift.validate_settings() %}
    {% set finished = ref('uplift_finished') %}
    {% if uplift.is_building() %}
        {% if not uplift.is_built(finished) or uplift.rows('select run_id from ' ~ finished)[0].run_id != plan.run_id %}
            {% do uplift.refuse(['The last full run did not finish. Run dbt without --select.']) %}
        {% elif plan.given != uplift.scoring_settings() %}
            {% do uplift.refuse(['The scores were made with other settings: ' ~ tojson(plan.given) ~ '. Give the same ones, or run dbt without --select.']) %}
        {% endif %}
    {% endif %}
    {% do return(settings) %}
{% endmacro %}


{# The audience's caps for the held-out rows: the same budget and head count for each client. #}
{% macro heldout_caps(settings, plan) %}
    {% set caps = uplift.audience_caps(settings, plan) %}
    {% set query %}
        select
            (select count(*) from {{ ref('uplift_scores') }} where eligible) as clients,
            (select count(*) from {{ ref('uplift_heldout_options') }}) as heldout
    {% endset %}
    {% set sizes = uplift.rows(query)[0] if uplift.is_building() else {'clients': 0, 'heldout': 0} %}
    {% for name, cap in caps.items() if cap is not none %}
        {% do caps.update({name: cap * (sizes.heldout | int) / [sizes.clients | int, 1] | max}) %}
    {% endfor %}
    {% do return(dict(caps, eligible_clients=sizes.clients | int // plan.offers | length)) %}
{% endmacro %}
