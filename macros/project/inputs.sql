{# The inputs that this run reads, by name: each is a path, or a relation with an edge in the graph. #}
{% macro inputs() %}
    {% set given, inputs = uplift.given(), {} %}
    {% set demo = {} if not uplift.is_demo() else {'history': 'uplift_demo_history', 'clients': 'uplift_demo_clients'} if given.demo != 'shop' else {
        'history': 'uplift_shop_sends', 'clients': 'uplift_shop_customers', 'events.orders': 'uplift_shop_orders', 'events.visits': 'uplift_shop_visits',
    } %}
    {% set named = dict(demo, **given) %}
    {% for name, feed in (given.events if given.events is mapping else {}).items() if feed is mapping %}
        {% do named.update({'events.' ~ name: render(feed.input) if feed.input is string and 'var(' in feed.input else feed.input}) %}
    {% endfor %}
    {% set reads_history = uplift.trains() or uplift.has_events() or 'clients' not in named %}
    {% for name, input in named.items() if name in ['clients', 'results'] or name.startswith('events.') or (name == 'history' and reads_history) %}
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
    {% do return(this.incorporate(path={'identifier': this.identifier ~ '_' ~ name | replace('.', '_')})) %}
{% endmacro %}


{% macro create_views_of_ephemeral_inputs() %}
    {% for name, input in uplift.inputs().items() if input.is_cte %}
        {% do run_query(
            'create or replace view ' ~ uplift.view_of_ephemeral(name) ~ ' as with '
            ~ model.extra_ctes | map(attribute='sql') | join(',') ~ ' select * from ' ~ input
        ) %}
    {% endfor %}
{% endmacro %}
