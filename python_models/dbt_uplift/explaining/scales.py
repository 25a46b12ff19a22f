"""Each feature cut into the cells that a rule may name: its levels, or ranges with round ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from dbt_uplift.planning.recipe import Feature
from dbt_uplift.steps.diagnostics import Level

QUANTILES = (0, 0.005, 0.015, *np.linspace(0.03, 0.97, 25), 0.985, 0.995, 1)
MOST_LEVELS_COMBINED = 6  # in every way. More are taken in the order of their gain
MOST_LEVELS_NAMED = 10

Encoded = dict[str, np.ndarray]  # the model's columns, by name


@dataclass(frozen=True, eq=False)
class Ranges:
    """A cell below each cut, one from the last cut up, and one for missing values."""

    feature: Feature
    cuts: np.ndarray
    has_missing: bool
    is_flag: bool

    @classmethod
    def of(cls, feature: Feature, values: np.ndarray) -> Ranges:
        known = values[~np.isnan(values)].astype(np.float64)
        marks = np.unique(np.quantile(known, QUANTILES, method="nearest") if len(known) else known)
        roundest = _roundest_day if feature.kind == "date" else _roundest
        cuts = np.unique([roundest(low, high) for low, high in pairwise(marks)])
        return cls(feature, cuts, len(known) < len(values), list(marks) == [0, 1])

    @property
    def size(self) -> int:
        return len(self.cuts) + 2

    def cells(self, rows: Encoded) -> np.ndarray:
        values = rows[f"x_{self.feature.column}"]
        places = self.cuts.astype(np.float32).searchsorted(values, "right")
        return np.where(np.isnan(values), self.size - 1, places)

    def splits(self, gains: np.ndarray) -> Iterator[np.ndarray]:
        """Where none is missing, a missing value counts as high, as an event that never was."""
        cell = np.arange(self.size)
        for last in cell[: -1 if self.has_missing else -2]:
            yield cell <= last
        for last in cell[:-2] if self.has_missing else ():
            yield (cell <= last) | (cell == cell[-1])


@dataclass(frozen=True, eq=False)
class Levels:
    """A cell for each level that the model tells apart, and one for any other."""

    feature: Feature
    levels: list[Level]

    @property
    def size(self) -> int:
        return len(self.levels) + 1

    def cells(self, rows: Encoded) -> np.ndarray:
        cells = np.full(len(next(iter(rows.values()))), len(self.levels))
        for place, level in enumerate(self.levels):
            cells[rows[level.model_column] == level.model_value] = place
        return cells

    def splits(self, gains: np.ndarray) -> Iterator[np.ndarray]:
        """`gains` are each cell's mean for each offer, and NaN where it has no clients."""
        seen = np.flatnonzero(~np.isnan(gains[:-1, 0]))
        if len(seen) <= MOST_LEVELS_COMBINED:
            sets = [seen[list(picks)] for picks in product([False, True], repeat=len(seen))][1:]
        else:
            orders = [seen[np.argsort(each, kind="stable")] for each in gains[seen].T]
            sizes = range(1, MOST_LEVELS_NAMED + 1)
            sets = [order[::way][:size] for order in orders for way in (1, -1) for size in sizes]
        # The shortest first, as it wins a tie.
        for chosen in sorted({tuple(sorted(each)) for each in sets}, key=lambda s: (len(s), s)):
            yield np.isin(np.arange(self.size), chosen)


Scale = Ranges | Levels


def scales_of(features: list[Feature], levels: list[Level], rows: Encoded) -> list[Scale]:
    scales: list[Scale] = []
    for feature in features:
        known = [each for each in levels if each.column == feature.column]
        if known := [each for each in known if each.model_column in rows]:
            scales.append(Levels(feature, known))
        elif not feature.is_text and f"x_{feature.column}" in rows:
            scales.append(Ranges.of(feature, rows[f"x_{feature.column}"]))
    return scales


def _roundest(low: float, high: float) -> float:
    """The number above `low` and up to `high` that is a multiple of the largest step."""
    top = int(np.ceil(np.log10(max(abs(low), abs(high)))))
    # They are in single precision, where 0.3 is a little more than 0.3.
    low, high = (float(str(np.float32(end))) for end in (low, high))
    for power, digit in product(range(top, top - 9, -1), (5, 1)):
        multiple = float(f"{digit * int(np.floor(high / (digit * 10.0**power) + 1e-9))}e{power}")
        if multiple > low:
            return multiple
    return high


def _roundest_day(low: float, high: float) -> float:
    """As days since 1970: the start of a year or a month if one lies between."""
    day = np.datetime64(int(np.floor(high)), "D")
    starts = (day.astype(f"M8[{unit}]").astype("M8[D]").astype(int) for unit in "YMD")
    return float(next((start for start in starts if start > low), day.astype(int)))
