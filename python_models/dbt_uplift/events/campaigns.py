"""Which frozen campaigns the events can read out, and which must wait."""

from dataclasses import dataclass

from dbt_uplift.events.feeds import Feed
from dbt_uplift.events.measures import covered_sends, measures_among
from dbt_uplift.planning.clock import DAY, as_date
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.recipe import Recipe

FOR_RESULTS = "uplift_results holds it, as not all of its amounts are events"


@dataclass(frozen=True)
class Campaign:
    name: str
    sent_time: int
    window_days: int
    waits_until: str | None  # None once the events read it out
    unfit: str | None  # why this training cannot learn from it


def frozen_campaigns(context: Context, feeds: dict[str, Feed], earliest: int) -> list[Campaign]:
    """`earliest` is the first time of sending that has features."""
    campaigns = []
    for name, frozen in context.campaigns.items():
        time, days = context.clock.time_of(frozen.sent_at), frozen.window_days or 0
        unfit = "the events start too late for its features" if time < earliest else None
        if days and context.settings.window_days not in (None, days):
            unfit = f"it was frozen with a window of {days} days"
        waits = waits_until(context.frozen[name], time, days, feeds)
        campaigns.append(Campaign(name, time, days, waits, unfit))
    return campaigns


def waits_until(recipe: Recipe, time: int, days: int, feeds: dict[str, Feed]) -> str | None:
    if not recipe.is_measured_by_events:
        return FOR_RESULTS
    measures = measures_among(recipe.measures, feeds)
    if len(measures) < len(recipe.measures):
        return f"uplift_events gives {', '.join(recipe.measures)}"
    covered = covered_sends(measures, recipe.outcome.name, days, feeds)
    return None if all(first <= time <= last for first, last in covered) else for_events(time, days)


def for_events(time: int, days: int) -> str:
    return f"the events cover {as_date(time)} to {as_date(time + days * DAY - 1)}"
