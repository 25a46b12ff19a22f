{{ config(tags=['uplift_targeting'], post_hook='{{ uplift.create_views_of_ephemeral_inputs() }}') }}

{% set given, inputs, project = uplift.given(), {}, {} %}
{% for name, input in uplift.inputs().items() %}
    {% set relation = uplift.view_of_ephemeral(name) if input.is_cte else input %}
    {% do inputs.update({name: {'path' if input is string else 'relation': relation | string}}) %}
{% endfor %}

{% if execute %}
    {% do uplift.refuse(uplift.config_problems() + uplift.empty_problems()) %}
    {% if 'model.uplift.uplift_brief' in selected_resources and 'model.uplift.uplift_chart_points' not in selected_resources %}
        {% set is_scored = uplift.is_built(uplift.relation_of('uplift_chart_points')) %}
        {% do uplift.refuse([] if is_scored else ['The last full run did not finish. Run dbt without --select.']) %}
    {% endif %}

    {% set nodes = uplift.nodes() %}
    {% do project.update(
        vars=toyaml(given),
        trains=uplift.trains(),
        is_demo=uplift.is_demo(),
        inputs=inputs,
        nodes=nodes,
        run_id=invocation_id,
        target=target.name,
        database=graph.nodes['model.uplift.uplift_assignments'].database,
        schema=this.schema,
        use_case=model.config.schema or none,
        builds_host_models=modules.re.search('(^| )model\\.(?!uplift\\.)', selected_resources | join(' ')) is not none,
    ) %}
{% endif %}

select
    {{ uplift.literal(uplift.package_version()) }} as package_version,
    {{ uplift.literal(tojson(project)) }} as project
