"""Which sends the events reach far enough around, and whether they reach the next campaign."""

from dataclasses import dataclass

from dbt_uplift.engine import fetch
from dbt_uplift.events.features import WINDOWS
from dbt_uplift.events.feeds import Feed, object_to
from dbt_uplift.events.measures import Measure, covered_sends
from dbt_uplift.planning.clock import DAY, as_date, day_of
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.recipe import FeedFeatures
from dbt_uplift.planning.table import SEND_TIME, Table
from dbt_uplift.refusal import Caution, Refusal

MOST_SPARED = 0.25  # of the sends, to give the others a longer past


@dataclass(frozen=True)
class Cover:
    """The times of sending that can be learned from."""

    first: int
    last: int


def cover_of(
    context: Context, history: Table, feeds: dict[str, Feed], measures: list[Measure]
) -> Cover:
    settings = context.settings
    days = fetch(
        context.engine,
        f"""select min({SEND_TIME}) as earliest, count(*) as sends
        from {history.source} group by {day_of(SEND_TIME)} order by 1""",
    )
    ends = covered_sends(measures, settings.outcome or "", settings.window_days or 0, feeds)
    first = max((start for start, _ in ends), default=days[0]["earliest"])
    last = min((end for _, end in ends), default=days[-1]["earliest"] + DAY)
    covered = [day for day in days if first <= day["earliest"] <= last]
    if not covered:
        spans = {each.feed: feeds[each.feed].span for each in measures}
        found = ", and ".join(
            f'the events "{name}" run from {as_date(span.start)} to {as_date(span.end - 1)}'
            for name, span in spans.items()
        )
        raise Refusal(
            f"No send has all of its {settings.window_days} days covered: the sends run from "
            f"{as_date(days[0]['earliest'])} to {as_date(days[-1]['earliest'])}, and {found}. Load "
            "more events, wait for them, or lower uplift_window_days."
        )

    # Where sends and events were exported from the same day on, the first sends have no past.
    spared = MOST_SPARED * sum(day["sends"] for day in covered)
    for span in (feed.span for feed in feeds.values()):
        for window in WINDOWS[:-1]:
            early = [day for day in covered if span.days_before(day["earliest"]) < window]
            if sum(day["sends"] for day in early) <= spared:
                first = max(first, covered[len(early)]["earliest"])
    return Cover(max(first, covered[0]["earliest"]), last)


def check_next_send(context: Context, feed: Feed, features: FeedFeatures) -> None:
    """Clients whose events are missing would all look lapsed."""
    span, as_of, longest = feed.span, context.clock.as_of, features.windows[-1]
    when = f"uplift_as_of ({as_date(as_of)}{'' if context.settings.as_of else ', today'})"
    stopped = (
        f'The events "{feed.name}" stop on {as_date(span.end - 1)}, '
        f"{(as_of - span.end) / DAY:.0f} days before {when}, so clients look less active than they "
        "are. Load the newer events. To only look at that time, set uplift_as_of to it."
    )
    if as_of > span.stale_after:
        object_to(context, "event_end", feed.name, stopped)
    elif as_of > span.end + 1.5 * span.pause:
        context.cautions.append(Caution("event_end", feed.name, stopped))
    if span.days_before(as_of) < longest:
        problem = (
            f'The events "{feed.name}" start on {as_date(span.start)}, too late for the {longest} '
            f"days before {when} that the model looks back. Load older events."
        )
        object_to(context, "event_lookback", feed.name, problem)
