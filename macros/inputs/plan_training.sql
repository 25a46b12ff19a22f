{# The part of the plan that is stored with a model. #}
{% macro plan_training(settings, history) %}
    {% set columns = uplift.input_columns(history) %}
    {% set problems = [] %}
    {% set plan = {'id': uplift.find_id(columns, settings.id, 'history', problems), 'compare': []} %}
    {% for role in ['period', 'treatment', 'outcome', 'split'] %}
        {% do plan.update({role: uplift.find_column(columns, settings[role], role, 'history', problems)}) %}
    {% endfor %}
    {% for name in settings.compare | unique %}
        {% do plan.compare.append(uplift.find_column(columns, name, 'compare', 'history', problems, ['integer', 'fraction', 'boolean'])) %}
    {% endfor %}
    {% do plan.update(uplift.plan_features(settings, columns, problems)) %}
    {% do plan.update(revenue=uplift.find_amount(columns, 1 if settings.revenue is none else settings.revenue, 'revenue', 'history', problems)) %}
    {% if not (plan.id and plan.treatment and plan.outcome) %}
        {% do uplift.refuse(problems) %}
    {% endif %}

    {% do plan.update(uplift.plan_arms(plan, settings.control, history, problems)) %}
    {% for setting in ['cost', 'propensity', 'true_effect'] %}
        {% set value = settings[setting] %}
        {% if value is string and setting != 'cost' and plan.offers | length > 1 %}
            {% do problems.append('uplift_' ~ setting ~ ' is one column, but there are several offers. Give a map by offer: ' ~ plan.offers | join(', ') ~ '.') %}
        {% endif %}
        {% do plan.update({setting: []}) %}
        {% for amount in (uplift.by_offer(value or 0, setting, plan.offers, problems) if value is not none or setting == 'cost' else []) %}
            {% do plan[setting].append(uplift.find_amount(columns, amount, setting, 'history', problems)) %}
        {% endfor %}
    {% endfor %}

    {% set has_revenue = settings.revenue is not none %}
    {% set has_ipc = has_revenue and plan.is_conversion %}
    {% set baselines = settings.baselines if settings.baselines is not none else ['t', 'x'] + (['ipc'] if has_ipc else []) %}
    {% set learners = ([settings.learner] + baselines) | unique | list %}
    {% if plan.revenue == plan.outcome and not plan.is_conversion %}
        {% do problems.append('uplift_revenue is the worth of one unit of a numeric outcome, so "' ~ plan.outcome.name ~ '" would be squared. Set uplift_revenue to 1.') %}
    {% endif %}
    {% if 'ipc' in learners and not has_ipc %}
        {% do problems.append('The ipc learner needs uplift_revenue and an outcome that is a conversion.') %}
    {% endif %}
    {% for column in plan.compare if column and column.name in learners + ['random', 'oracle'] %}
        {% do problems.append('uplift_compare has "' ~ column.name ~ '", which is also the name of a learner. Rename the column.') %}
    {% endfor %}
    {% do uplift.refuse(problems) %}

    {% set kept = uplift.training_setting_names() + ['id', 'period', 'send_cost', 'eligible'] %}
    {% do return(dict(
        plan,
        learners=learners,
        targets=['outcome', 'profit'] if has_revenue else ['outcome'],
        has_revenue=has_revenue,
        has_money=has_revenue or plan.cost | select | list != [],
        clients_recur=(settings.period or settings.results) is not none,
        settings=dict(settings.items() | selectattr(0, 'in', kept) | list),
    )) %}
{% endmacro %}


{% macro plan_features(settings, columns, problems) %}
    {% set taken = ['uplift_row_number'] + settings.compare + settings.exclude %}
    {% for role in ['id', 'period', 'treatment', 'outcome', 'revenue', 'cost', 'propensity', 'split', 'true_effect', 'eligible'] %}
        {% do taken.extend(settings[role].values() if settings[role] is mapping else [settings[role]]) %}
    {% endfor %}
    {% set free = [] %}
    {% set taken = taken | select('string') | map('lower') | list %}
    {% for key, column in columns.items() if key not in taken %}
        {% do free.append(column.name) %}
    {% endfor %}

    {% set excluded = settings.exclude | map('lower') | list %}
    {% set names = [] %}
    {% for name in (free if settings.features == 'all' else settings.features or []) | unique | sort if name | lower not in excluded %}
        {% do names.append(name) %}
    {% endfor %}
    {% if not names %}
        {% do problems.append(
            'uplift_features is missing. List only what was known before the offer was sent. The columns with no other role are:\n    uplift_features: '
            ~ tojson(free)
        ) %}
    {% elif names | length > uplift.limits().features %}
        {% do uplift.refuse(['There are ' ~ names | length ~ ' features, and the limit is ' ~ uplift.limits().features ~ '. List fewer in uplift_features.']) %}
    {% endif %}

    {% set named = {'exclude': [], 'allow': [], 'ordinal': []} %}
    {% for setting, found in named.items() %}
        {% for name in settings[setting] %}
            {% do found.append((uplift.find_column(columns, name, setting, 'history', problems) or {}).get('name')) %}
        {% endfor %}
    {% endfor %}
    {% set orders = dict(zip(named.ordinal, settings.ordinal.values())) %}

    {% set features = [] %}
    {% for name in names %}
        {% set column = uplift.find_column(columns, name, 'features', 'history', problems, ['integer', 'fraction', 'boolean', 'date', 'text']) %}
        {% if column %}
            {% set kind = 'ordinal' if column.name in orders else {'text': 'category', 'date': 'date'}.get(column.kind, 'number') %}
            {% do features.append({
                'name': column.name,
                'column': 'f_' ~ loop.index0,
                'source': column,
                'kind': kind,
                'is_text': kind in ('category', 'ordinal'),
                'levels': orders.get(column.name, []) | map('string') | unique(true) | list,
            }) %}
        {% endif %}
    {% endfor %}
    {% do return({'features': features, 'allow': named.allow}) %}
{% endmacro %}
