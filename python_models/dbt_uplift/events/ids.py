"""Matching the ids of events with those of the history and the clients."""

import re
from dataclasses import dataclass
from typing import Self

from dbt_uplift.engine import fetch
from dbt_uplift.events.feeds import Feed, object_to
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.recipe import Column
from dbt_uplift.planning.table import NUMERIC, Table
from dbt_uplift.refusal import Caution

# The larger of two shares: clients who have events, and the events' ids that are clients.
LEAST_MATCH, FAIR_MATCH = 0.1, 0.5
FITS_BIGINT = r"(tiny|small|big)?int(eger)?"


@dataclass(frozen=True)
class Key:
    """What ids are joined on: text or, as that is much faster, numbers if all of them are."""

    type: str

    @classmethod
    def shared_by(cls, ids: list[tuple[Table, Column]]) -> Self:
        are_numbers = all(re.fullmatch(FITS_BIGINT, table.types[id.name]) for table, id in ids)
        return cls("bigint" if are_numbers else "string")

    def of(self, table: Table, id: Column) -> str:
        return f"cast({id.sql} as bigint)" if self.type == "bigint" else table.as_text(id)


def check_ids(context: Context, feed: Feed, people: list[tuple[Table, Column]], key: Key) -> None:
    sides = [(feed.table, feed.id), *people]
    ids = " union all ".join(
        f"select {key.of(table, id)} as id, {1 << place} as side from {table.source}"
        for place, (table, id) in enumerate(sides)
    )
    groups = fetch(
        context.engine,
        f"""select sides, count(*) as ids, min(cast(id as string)) as example
        from (select id, bit_or(side) as sides from ({ids}) as ids group by id) as seen
        where id is not null group by sides order by sides""",
    )

    def size(mask: int) -> int:
        return sum(group["ids"] for group in groups if group["sides"] & mask == mask)

    def example(mask: int) -> str:
        return next((group["example"] for group in groups if group["sides"] & mask), "")

    for place, (table, id) in enumerate(people, start=1):
        own = 1 << place
        shared, fewest = size(own | 1), max(1, min(size(own), size(1)))
        found = (
            f"Only {shared} of the {size(own)} ids of uplift_{table.setting} ({id.kind}, such as "
            f'"{example(own)}") are among the {size(1)} of the events "{feed.name}" '
            f'({feed.id.kind}, such as "{example(1)}"). Check that both name clients alike.'
        )
        if shared < LEAST_MATCH * fewest:
            object_to(context, f"event_ids_of_{table.setting}", feed.name, found)
        elif shared < FAIR_MATCH * fewest:
            context.cautions.append(Caution(f"event_ids_of_{table.setting}", feed.name, found))
        if (id.kind in NUMERIC) != (feed.id.kind in NUMERIC):
            _check_types(context, feed, table, id)


def _check_types(context: Context, feed: Feed, people: Table, people_id: Column) -> None:
    """As text, 7 is not 007, and a few such ids would lose their events unseen."""
    table, id = (feed.table, feed.id) if people_id.kind in NUMERIC else (people, people_id)
    text = table.as_text(id)
    (found,) = fetch(
        context.engine,
        f"select min({text}) as example from {table.source}"
        f" where cast(try_cast({text} as decimal(38, 0)) as string) <> {text}",
    )
    types = (
        f"Ids differ in type: {people_id.kind} in uplift_{people.setting}, and {feed.id.kind} in "
        f'the events "{feed.name}".'
    )
    if found["example"] is None:
        detail = f"{types} They are matched as text."
        context.cautions.append(Caution(f"event_id_type_of_{people.setting}", feed.name, detail))
    else:
        table.problems.append(
            f'{types} One such as "{found["example"]}" matches no number. Give both one type.'
        )
