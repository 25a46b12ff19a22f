{# The inputs that this run reads, by name: each is a path, or a relation with an edge in the graph. #}
{% macro inputs() %}
    {% set given, inputs = uplift.given(), {} %}
    {% set demo = {'history': 'uplift_demo_history', 'clients': 'uplift_demo_clients'} if uplift.is_demo() else {} %}
    {% for name in ['clients', 'results', 'history'] if name != 'history' or uplift.trains() or 'clients' not in inputs %}
        {% set input = given.get(name, demo.get(name)) %}
        {% if input is string and modules.re.search('[./\\\\]', input) %}
            {% do inputs.update({name: input}) %}
        {% elif input is string and input | trim %}
            {% set relation = ref('uplift' if input in demo.values() else adapter.config.project_name, input) %}
            {% do inputs.update({name: uplift.seed_file(input, relation) or relation}) %}
        {% elif input is sequence and input is not mapping and input | select('string') | list | length == 2 %}
            {% do inputs.update({name: source(input[0], input[1])}) %}
        {% endif %}
    {% endfor %}
    {% do return(inputs) %}
{% endmacro %}


{# `dbt run` loads no seed, so its table may be absent or stale. A cluster may not see the file. #}
{% macro seed_file(name, relation) %}
    {% set seed = graph.nodes.get('seed.' ~ adapter.config.project_name ~ '.' ~ name) if execute else none %}
    {% if seed and (target.type == 'duckdb' or not uplift.is_built(relation)) %}
        {% do return(seed.root_path ~ '/' ~ seed.original_file_path) %}
    {% endif %}
    {% do return(none) %}
{% endmacro %}


{# Python and later models cannot read an ephemeral input, so a post-hook gives it a view. #}
{% macro view_of_ephemeral(name) %}
    {% do return(this.incorporate(path={'identifier': this.identifier ~ '_' ~ name})) %}
{% endmacro %}


{% macro create_views_of_ephemeral_inputs() %}
    {% for name, input in uplift.inputs().items() if input.is_cte %}
        {% do run_query(
            'create or replace view ' ~ uplift.view_of_ephemeral(name) ~ ' as with '
            ~ model.extra_ctes | map(attribute='sql') | join(',') ~ ' select * from ' ~ input
        ) %}
    {% endfor %}
{% endmacro %}
