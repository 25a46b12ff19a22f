"""What is measured in the window after a send, and which sends the events cover."""

from collections.abc import Iterable
from dataclasses import dataclass

from dbt_uplift.engine import fetch
from dbt_uplift.events.feeds import Feed
from dbt_uplift.planning.clock import DAY
from dbt_uplift.planning.context import Context
from dbt_uplift.refusal import Caution

MOST_EMPTY = 0.05


@dataclass(frozen=True)
class Measure:
    """`orders` is whether there was any, and `orders.margin` is a sum."""

    name: str
    feed: str
    amount: str


def measures_among(names: Iterable[str], feeds: Iterable[str]) -> list[Measure]:
    parts = {name.lower(): name.lower().partition(".") for name in names}
    return [
        Measure(name, feed, amount) for name, (feed, _, amount) in parts.items() if feed in feeds
    ]


def check_filled(context: Context, measure: Measure, feed: Feed) -> None:
    """An empty cost is no cost, but an empty margin was hardly 0."""
    gains = [str(each).lower() for each in (context.settings.outcome, context.settings.revenue)]
    if not measure.amount or measure.name not in gains:
        return
    share = f"1 - count({feed.amount(measure.amount)}) * 1e0 / count(*) as empty"
    (found,) = fetch(context.engine, f"select {share} from {feed.table.source}")
    if found["empty"] > MOST_EMPTY:
        detail = (
            f'"{measure.amount}" is empty in {found["empty"]:.0%} of the events "{feed.name}". '
            "Those count as 0, so the offers' worth is understated. Fill it in."
        )
        context.cautions.append(Caution("event_amounts", measure.name, detail))


def covered_sends(
    measures: list[Measure], outcome: str, window_days: int, feeds: dict[str, Feed]
) -> list[tuple[int, int]]:
    """For each measure, the first and last time of sending whose whole window its feed covers."""
    ends = []
    for measure in measures:
        span = feeds[measure.feed].span
        # A quiet spell is normal for rare events, but it must not make a buyer a non-buyer.
        end = span.end + (0 if measure.name == outcome.lower() else span.slack)
        ends.append((span.start - span.slack, end - window_days * DAY))
    return ends
