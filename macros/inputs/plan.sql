{#
    The plan is the settings resolved against the data: which column plays which role, the offers,
    and the features. `uplift_plan` works it out once, and the later models read it here.
#}
{% macro plan() %}
    {% set relation = ref('uplift_plan') %}
    {% if uplift.is_built(relation) %}
        {% do return(fromjson(run_query('select plan from ' ~ relation.render())[0][0])) %}
    {% endif %}
    {# Until it is built, dbt only needs the models to render. #}
    {% set column = {'name': 'unknown', 'sql': 'unknown', 'kind': 'integer'} %}
    {% do return({
        'control': '', 'offers': [''], 'features': [], 'learners': [], 'compare': [], 'allow': [], 'targets': ['outcome'],
        'send_cost': [0], 'cost': [0], 'revenue': 1, 'propensity': [], 'true_effect': [], 'id': column, 'treatment': column,
        'outcome': column, 'clients': {'id': column, 'features': []},
        'results': {'id': column, 'outcome': column, 'revenue': 1, 'cost': [0], 'campaign': column},
    }) %}
{% endmacro %}


{% macro make_plan() %}
    {% set settings = uplift.settings() %}
    {% set history = ref('uplift_raw_history') if uplift.is_training() else none %}
    {% set clients = ref('uplift_raw_clients') %}
    {% set results = ref('uplift_raw_results') if settings.results else none %}
    {% if not uplift.is_building() %}
        {% do return({}) %}
    {% endif %}

    {% set problems = [] %}
    {% set recipe = uplift.plan_training(settings, history) if history else uplift.plan_from_stored_model(settings) %}
    {% set plan = dict(recipe, recipe=recipe, run_id=invocation_id, given=uplift.scoring_settings()) %}

    {# A stored model's id, send cost and eligibility hold unless the user gives new ones. #}
    {% set chosen = dict(recipe.settings, **uplift.given_settings()) %}
    {% do plan.update(
        send_cost=uplift.by_offer(chosen.get('send_cost', 0), 'send_cost', plan.offers, problems),
        clients=uplift.plan_clients(plan, chosen, settings, clients, problems),
        results=uplift.plan_results(plan, chosen, results, problems) if results else none,
    ) %}
    {% do uplift.refuse(problems) %}
    {% do uplift.fit_to_memory(plan) %}
    {% do return(plan) %}
{% endmacro %}


{# The given settings that shape the scores: all but those that only choose and freeze the audience. #}
{% macro scoring_settings() %}
    {% set targeting = ['budget', 'max_clients', 'campaign', 'holdout', 'explore', 'output', 'parquet'] %}
    {% do return(fromjson(tojson(dict(uplift.given_settings().items() | rejectattr(0, 'in', targeting) | list)))) %}
{% endmacro %}


{% macro plan_clients(plan, chosen, settings, relation, problems) %}
    {% set input = 'clients' if settings.clients else 'history' %}
    {% set columns = uplift.input_columns(relation) %}
    {% set features = [] %}
    {% for feature in plan.features %}
        {% do features.append(uplift.find_column(columns, feature.name, 'features', input, problems)) %}
    {% endfor %}
    {% do return({
        'id': uplift.find_id(columns, chosen.get('id'), input, problems),
        'period': none if settings.clients else uplift.find_column(columns, chosen.get('period'), 'period', input, problems),
        'eligible': uplift.find_column(columns, chosen.get('eligible'), 'eligible', input, problems),
        'features': features,
    }) %}
{% endmacro %}


{% macro plan_results(plan, chosen, relation, problems) %}
    {% set columns = uplift.input_columns(relation) %}
    {% set assignments = uplift.from_earlier_run('uplift_assignments') %}
    {% set campaigns = uplift.rows('select distinct campaign from ' ~ assignments ~ ' order by 1') | map(attribute='campaign') | list if assignments else [] %}
    {% if not campaigns %}
        {% do problems.append('uplift_results is set, but no campaign is frozen in this warehouse. Freeze one with uplift_campaign.') %}
    {% elif campaigns | length > 1 and 'campaign' not in columns %}
        {% do problems.append('uplift_results needs a column "campaign", as several are frozen: ' ~ campaigns | join(', ') ~ '.') %}
    {% endif %}

    {% set amounts = [] %}
    {% for amount in [plan.revenue] + plan.cost %}
        {% do amounts.append(uplift.find_amount(columns, amount.name if amount is mapping else amount, 'revenue' if loop.first else 'cost', 'results', problems)) %}
    {% endfor %}
    {% do return({
        'id': uplift.find_column(columns, 'client_id' if 'client_id' in columns and (chosen.get('id') or '') | lower not in columns else chosen.get('id') or 'client_id', 'id', 'results', problems),
        'campaign': columns.get('campaign') or {'sql': uplift.literal(campaigns | first | default('')), 'kind': 'text'},
        'outcome': uplift.find_column(columns, plan.outcome.name, 'outcome', 'results', problems),
        'revenue': amounts[0],
        'cost': amounts[1:],
    }) %}
{% endmacro %}


{# The offers as rows, with what is fixed for each. #}
{% macro offer_rows(plan) %}
    {% set rows = zip(range(1, plan.offers | length + 1), plan.offers, plan.send_cost) | list %}
    {% do return(uplift.inline_rows({'arm': 'int', 'offer': 'string', 'send_cost': 'double'}, rows)) %}
{% endmacro %}


{# The features as rows, to give positional columns (f_0, f_1, ...) the user's own names. #}
{% macro feature_rows(plan) %}
    {% set rows = [] %}
    {% for feature in plan.features %}
        {% do rows.append([feature.column, feature.name, feature.kind, feature.name in plan.allow]) %}
    {% endfor %}
    {% do return(uplift.inline_rows({'column_name': 'string', 'feature': 'string', 'kind': 'string', 'is_allowed': 'boolean'}, rows)) %}
{% endmacro %}
