"""A feed is one input of `uplift_events`: opening it, and reading it in standard columns."""

from dataclasses import dataclass
from typing import Any

from dbt_uplift.engine import fetch
from dbt_uplift.events.span import Day, Span
from dbt_uplift.files.columns import Columns
from dbt_uplift.planning.clock import DAY, TIME_KINDS, as_date, day_of
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.recipe import Column
from dbt_uplift.planning.table import NUMERIC, Table
from dbt_uplift.refusal import Caution, Refusal, refuse_any


@dataclass(frozen=True)
class Feed:
    name: str
    table: Table
    id: Column
    at: Column
    time: str  # SQL
    amounts: list[str]  # the columns that give features, as are the next
    categories: list[str]
    span: Span

    def amount(self, name: str) -> str:
        return self.table.as_number(self.table.get(name))

    def category(self, name: str) -> str:
        return self.table.as_text(self.table.find(name, "uplift_events"))


def open_feed(context: Context, name: str, given: dict[str, Any], summed: list[str]) -> Feed:
    """`summed` are the columns that make an outcome, revenue or cost."""
    id_name, setting = given.get("id") or context.settings.id or "", f"uplift_events.{name}"
    amounts, categories = _listed(given, "amounts"), _listed(given, "categories")
    known = context.stored.feeds if context.stored else []
    for stored in (each for each in known if each.name == name):
        amounts, categories = stored.amounts, list(stored.levels)
    columns = Columns(
        named=frozenset(map(str.lower, [id_name, given["at"], *amounts, *summed, *categories])),
        id=id_name.lower(),
        labels=frozenset(map(str.lower, categories)),
        times=frozenset([given["at"].lower()]),
        reads_all=False,
    )
    table = context.inputs.open(f"events.{name}", columns)
    refuse_any(context.inputs.problems)
    assert table

    id, at = table.find(id_name, setting), table.find(given["at"], setting, TIME_KINDS)
    numbers = [table.find(each, setting, (*NUMERIC, "text")) for each in [*amounts, *summed]]
    for each in categories:
        table.find(each, setting, (*NUMERIC, "text"))
    refuse_any(table.problems)

    time = context.clock.time(table, at)
    # A date does not say when in the day, so it stands for the day's last moment.
    time = f"({time} + if({time} % {DAY} = 0, {DAY - 1}, 0))"
    _check_amounts(context, name, table, list(dict.fromkeys(numbers)))
    span = _span(context, name, table, at, time)
    return Feed(name, table, id, at, time, amounts, categories, span)


def object_to(context: Context, check: str, feed: str, problem: str) -> None:
    """A refusal, which `uplift_allow` turns into a warning."""
    if feed in map(str.lower, context.settings.allow):
        context.cautions.append(Caution(check, feed, problem))
    else:
        context.inputs.problems.append(
            f"{problem} If the events are right as they are, train with {feed} in uplift_allow."
        )


def _listed(given: dict[str, Any], key: str) -> list[str]:
    """Sorted, so that their order changes no score."""
    names = [given[key]] if isinstance(given.get(key), str) else given.get(key, [])
    return sorted(set(map(str.lower, names)))


def _span(context: Context, name: str, table: Table, at: Column, time: str) -> Span:
    rows = fetch(
        context.engine,
        f"""select {day_of("event_time")} as day, count(*) as events, max(event_time) as latest
        from (select {time} as event_time from {table.source}) as events group by 1""",
    )
    days = [Day(**row) for row in rows if row["day"] is not None]
    untimed = sum(row["events"] for row in rows if row["day"] is None)
    if not days:
        raise Refusal(
            f'The events "{name}" have no row with a time in "{at.name}". Export them again, with '
            "times such as 2026-01-31 or 2026-01-31 10:00."
        )
    if untimed:
        problem = (
            f'{untimed} of the events "{name}" have an empty or unreadable time in "{at.name}", so '
            "they count neither before nor after a send. Fill it in, or remove those rows."
        )
        object_to(context, "event_times", name, problem)
    span = Span.of(days)
    if span.silence:
        detail = (
            f'The events "{name}" have no row from {" to ".join(map(as_date, span.silence))}. '
            "If rows are missing, features and outcomes over those days are too low."
        )
        context.cautions.append(Caution("event_silence", name, detail))
    return span


def _check_amounts(context: Context, name: str, table: Table, columns: list[Column]) -> None:
    """Text would otherwise add up to 0. An empty cell is no amount."""
    for column in (each for each in columns if each.kind == "text"):
        text = table.as_text(column)
        (found,) = fetch(
            context.engine,
            f"select count({text}) as n, min({text}) as example from {table.source}"
            f" where {table.as_number(column)} is null",
        )
        if found["n"]:
            table.problems.append(
                f'The amount "{column.name}" is no number in {found["n"]} of the events "{name}", '
                f'such as "{found["example"]}". Correct it, or blank it out.'
            )
