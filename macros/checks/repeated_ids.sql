{#
    One row: how many `ids` of `relation` occur twice for the same `keys`, and an `example`.

    Grouping by every id is slow and large. So each id first marks a bit of a word that it shares with
    its neighbours, and only words with fewer marks than rows are looked into.
#}
{% macro repeated_ids(relation, id, keys='client_id') %}
    {%- set number = 'coalesce(try_cast(client_id as bigint), 0)' if id and id.kind == 'integer' else uplift.quick_hash('client_id') %}
    select
        {{ uplift.literal(id.name if id else '') }} as id_column,
        count(*) as ids,
        min(cast(client_id as string)) as example
    from (
        select client_id from {{ relation }}
        where client_id is not null and ({{ number }} >> 5) in (
            select number >> 5 from (select {{ number }} as number from {{ relation }}) as numbered
            group by number >> 5
            having bit_count(bit_or(cast(1 as bigint) << cast(number & 31 as int))) < count(*)
        )
        group by {{ keys }}
        having count(*) > 1
    ) as repeats
{% endmacro %}
