"""The stretch of time that a feed covers. Nothing states it, so it is read from the events."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from dbt_uplift.planning.clock import DAY

USUAL_PAUSES = 3  # a silence longer than so many is no chance


class Day(NamedTuple):
    day: int
    events: int
    latest: int  # the last one's time


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    pause: int  # nine in ten pauses between days with events are no longer
    silence: tuple[int, int] | None  # the longest, if it is no chance

    @classmethod
    def of(cls, active: list[Day]) -> Self:
        days, events, latest = np.array(sorted(active)).T
        gaps = np.diff(days)
        pause = int(np.quantile(gaps, 0.9, method="lower")) if len(gaps) else 1
        # A few stray rows, dated 1970 or 2099, must not pass for years of cover.
        runs = np.split(np.arange(len(days)), np.flatnonzero(gaps > USUAL_PAUSES * pause) + 1)
        full = [run for run in runs if events[run].sum() >= np.median(events)]
        first, last = full[0][0], full[-1][-1]

        # The last day may have been exported at noon. It is covered while events were still due.
        spacing = (days[last] + 1 - days[first]) * DAY / events[first : last + 1].sum()
        end = min((days[last] + 1) * DAY, latest[last] + 1 + int(10 * spacing))
        silence = None
        if last > first and gaps[first:last].max() > USUAL_PAUSES * pause:
            before = first + gaps[first:last].argmax()
            silence = (int(days[before] + 1) * DAY, int(days[before + 1] - 1) * DAY)
        return cls(int(days[first]) * DAY, int(end), pause * DAY, silence)

    @property
    def slack(self) -> int:
        """How far past its events a sparse feed may reach. One with events daily has none."""
        return USUAL_PAUSES * (self.pause - DAY)

    @property
    def stale_after(self) -> int:
        return self.end + USUAL_PAUSES * self.pause

    def days_before(self, time: int) -> int:
        return (time - self.start + self.slack) // DAY
