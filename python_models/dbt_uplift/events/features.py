"""Which features a feed gives, and their names. `uplift_event_features` computes them."""

import re
from dataclasses import dataclass
from itertools import count

from dbt_uplift.engine import fetch
from dbt_uplift.events.feeds import Feed
from dbt_uplift.planning.clock import as_date
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.recipe import FeedFeatures
from dbt_uplift.refusal import Caution

WINDOWS = [7, 30, 90, 365]
MOST_LEVELS = 5
EARLIER_SENDS = FeedFeatures("sends", [30, 90], reach=90, amounts=[], levels={}, is_built_in=True)


@dataclass(frozen=True)
class EventFeature:
    name: str
    column: str  # of its feed, in the SQL model
    empty: int | None  # its value for a client with no events
    # Days since an event are read up to this, or they would grow with the feed's own age.
    most: int | None = None


def choose_features(context: Context, feed: Feed, first_send: int) -> FeedFeatures | None:
    """From what lies before the first send, so that no outcome has a say."""
    days = feed.span.days_before(first_send) if feed.span.start < first_send else 0
    windows = [window for window in WINDOWS if window <= days]
    if lacking := WINDOWS[len(windows) :]:
        lost = f"features over {lacking[0]} days or more" if windows else "features"
        detail = (
            f'The events "{feed.name}" start on {as_date(feed.span.start)}, too late before the '
            f"send of {as_date(first_send)} for {lost}, so there are none. Load older events."
        )
        context.cautions.append(Caution("event_start", feed.name, detail))
    if not windows:
        return None
    levels = {name: _commonest(context, feed, name, first_send) for name in feed.categories}
    return FeedFeatures(feed.name, windows, min(days, WINDOWS[-1]), feed.amounts, levels)


def _commonest(context: Context, feed: Feed, category: str, before: int) -> list[str]:
    rows = fetch(
        context.engine,
        f"""select {feed.category(category)} as level, count(*) as events from {feed.table.source}
        where {feed.time} < {before} group by 1 order by 2 desc, 1 limit {MOST_LEVELS + 1}""",
    )
    return [row["level"] for row in rows if row["level"] is not None][:MOST_LEVELS]


def summed_windows(feed: FeedFeatures) -> list[int]:
    """A week's sum adds little to its count."""
    return feed.windows[1:] or feed.windows


def trend_windows(feed: FeedFeatures) -> list[int]:
    """A short and a long one, or none."""
    return feed.windows[:3][-2:] if len(feed.windows) > 1 and not feed.is_built_in else []


def name_features(feeds: list[FeedFeatures]) -> dict[str, list[EventFeature]]:
    """By feed. Stored models find their features by these names."""
    taken: set[str] = set()

    def unique(*words: str) -> str:
        name = re.sub(r"[\W_]+", "_", "_".join(words).lower()).strip("_")
        free = next(n for k in count(1) if (n := name if k == 1 else f"{name}_{k}") not in taken)
        taken.add(free)
        return free

    def of(feed: FeedFeatures) -> list[EventFeature]:
        name, longest = feed.name, feed.windows[-1]
        ends = ["last"] if feed.is_built_in else ["first", "last"]
        features = [
            EventFeature(unique(name, "days_since", end), f"since_{end}", None, feed.reach)
            for end in ends
        ]
        features += [
            EventFeature(unique(name, f"count_{days}d"), f"count_{days}", 0)
            for days in feed.windows
        ]
        if trend_windows(feed):
            features.append(EventFeature(unique(name, "trend"), "trend", 0))
        for k, amount in enumerate(feed.amounts):
            features += [
                EventFeature(unique(name, amount, f"sum_{days}d"), f"sum_{k}_{days}", 0)
                for days in summed_windows(feed)
            ]
            mean = unique(name, amount, f"mean_{longest}d")
            features.append(EventFeature(mean, f"mean_{k}", None))
        for k, (category, levels) in enumerate(feed.levels.items()):
            features += [
                EventFeature(unique(name, category, "share", level[:40]), f"share_{k}_{n}", None)
                for n, level in enumerate(levels)
            ]
        return features

    return {feed.name: of(feed) for feed in feeds}
