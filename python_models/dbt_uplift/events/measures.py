"""What is measured in the window after a send, and which sends the events cover."""

from collections.abc import Iterable
from dataclasses import dataclass

from dbt_uplift.events.feeds import Feed
from dbt_uplift.planning.clock import DAY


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
