{# What the Python models `uplift_event_plan`, `uplift_plan`, `uplift_brief` and `uplift_caps` decided, as SQL models read it. #}

{% macro decided(relation) %}
    {% set row = run_query('select * from ' ~ relation.render())[0].dict() if uplift.is_built(relation) else {} %}
    {% do return(fromjson(row.get('decided', '{}'))) %}
{% endmacro %}


{# The library's `Plan`. Until it is built, dbt only needs the models to render. #}
{% macro plan() %}
    {% do return(uplift.decided(ref('uplift_plan')) or {'recipe': {'features': [], 'offers': []}, 'clients': {'retyped': []}}) %}
{% endmacro %}


{% macro event_plan() %}
    {% do return(uplift.decided(ref('uplift_event_plan')) or {'key_type': 'string', 'as_of': 0, 'window_days': 0, 'feeds': [], 'measured': []}) %}
{% endmacro %}


{% macro brief() %}
    {% do return(uplift.for_targeting(ref('uplift_brief'))) %}
{% endmacro %}


{# The brief, with what was solved for it. #}
{% macro caps() %}
    {% do return(uplift.for_targeting(ref('uplift_caps'))) %}
{% endmacro %}


{% macro for_targeting(relation) %}
    {% set found = uplift.decided(relation) %}
    {% if uplift.is_building() and (found.vars != toyaml(uplift.given()) or (found.freezes and found.run_id != invocation_id and model.config.meta.is_kept)) %}
        {% do uplift.refuse(['This model needs the other targeting models. Run dbt with --select tag:uplift_targeting.']) %}
    {% endif %}
    {% do return(found if 'scored_offers' in found else {
        'offers': [], 'scored_offers': [], 'holdout': 0, 'campaign': none, 'whole_budget': none,
        'counts': {'clients': 0, 'reached': 0}, 'limits': {'stock': [], 'budget': [], 'max_clients': []},
    }) %}
{% endmacro %}


{# One of the user's inputs, in standard columns. #}
{% macro input_rows(query) %}
    select
        {%- for name, value in (query or {}).get('columns', {'unplanned': 1}).items() %}
            {{ value }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    {{ 'from ' ~ query.source if query and query.source }}
{% endmacro %}


{# A post-hook. Where the host's models share the run, it undoes what was set to fit wide data in memory. #}
{% macro restore_settings(relation) %}
    {% do return(uplift.decided(relation).restore_settings or '') %}
{% endmacro %}
