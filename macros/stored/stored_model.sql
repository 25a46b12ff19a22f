{# The plan of the model that `uplift_model` names. #}
{% macro plan_from_stored_model(settings) %}
    {% set models = uplift.from_earlier_run('uplift_models') %}
    {% set stored = uplift.rows('select model_id, format_version from ' ~ models ~ ' order by trained_at desc') if models else [] %}
    {% set ids = stored | map(attribute='model_id') | list %}
    {% if not ids %}
        {% do uplift.refuse(['uplift_model is set, but this warehouse holds no model. Run once without it to train one.']) %}
    {% endif %}

    {% set model_id = settings.model | string %}
    {% if model_id == 'latest' %}
        {# Training a stored model again adds no row, yet makes it the latest. #}
        {% set fit = uplift.from_earlier_run('uplift_fit') %}
        {% set refitted = uplift.rows('select model_id from ' ~ fit) | map(attribute='model_id') | select('in', ids) | list if fit else [] %}
        {% set model_id = (refitted + ids) | first %}
    {% elif model_id not in ids %}
        {% do uplift.refuse(['uplift_model "' ~ model_id ~ '" is not in uplift_models. Did you mean "' ~ uplift.nearest(model_id, ids) ~ '", or latest?']) %}
    {% endif %}
    {% if stored[ids.index(model_id)].format_version > uplift.versions().format %}
        {% do uplift.refuse(['The model ' ~ model_id ~ ' was stored by a later dbt-uplift. Upgrade to score with it.']) %}
    {% endif %}

    {% set plan = uplift.stored_json(model_id, 'settings') %}
    {% set given = uplift.given_settings() %}
    {% set problems = [] %}
    {% for name in uplift.training_setting_names() if name in given and fromjson(tojson([settings[name]]))[0] != plan.settings[name] %}
        {% do problems.append(
            'uplift_' ~ name ~ ' is ' ~ tojson(settings[name]) ~ ', but the model ' ~ model_id ~ ' was trained with '
            ~ tojson(plan.settings[name]) ~ '. Leave it out, or leave out uplift_model to train again.'
        ) %}
    {% endfor %}
    {% do uplift.refuse(problems) %}
    {% do return(dict(plan, model_id=model_id)) %}
{% endmacro %}


{% macro stored_json(model_id, column) %}
    {% set models = uplift.from_earlier_run('uplift_models') %}
    {% do return(fromjson(run_query('select ' ~ column ~ ' from ' ~ models ~ ' where model_id = ' ~ uplift.literal(model_id))[0][0])) %}
{% endmacro %}


{# With a stored model there is no history, so a small table that describes it comes from the model. #}
{% macro as_stored_with_the_model() %}
    {% set model_id = uplift.plan().model_id %}
    {% if not model_id %}
        select 1 as not_built
    {% else %}
        {% set table = uplift.stored_json(model_id, 'encodings') if model.name == 'uplift_encodings' else uplift.stored_json(model_id, 'diagnostics')[model.name] %}
        {{ uplift.inline_rows(table.columns, table.rows) }}
    {% endif %}
{% endmacro %}
