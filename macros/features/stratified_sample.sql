{#
    All of a history with up to `size` rows. Of a longer one, at most twice `size`: small arms and
    rare converters stay whole, and `weight` undoes the sampling. Each split is sampled on its own,
    so held-out outcomes cannot change the training rows.
#}
{% macro stratified_sample(history, size) %}
    select history.*, 1e0 / rates.rate as weight
    from {{ history }} as history
    inner join (
        select
            is_test,
            arm,
            converted,
            least(1e0, {{ size }} / sum(count(*)) over () * greatest(1e0, avg(count(*)) over (partition by is_test) / count(*))) as rate
        from {{ history }}
        group by is_test, arm, converted
    ) as rates
        on history.is_test = rates.is_test and history.arm = rates.arm and history.converted = rates.converted
    where history.client_hash < rates.rate * 4294967296e0
{% endmacro %}
