"""Cut each feature into bins, once, and list the shapes that a GLM may give it."""

import hashlib
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from dbt_uplift.learning.data import Sample
from dbt_uplift.learning.formula import MISSING, PERIOD, Column

MAX_ROWS = 50_000  # a prefix of the sample places the edges well enough
QUANTILE_BINS = 96
EVEN_BINS = 32  # these keep the resolution in the tails
BENDS = (0.1, 0.3, 0.5, 0.7, 0.9)
FINE_BENDS = tuple(np.linspace(0.05, 0.95, 19))
STEPS = tuple(np.linspace(0.125, 0.875, 7))


@dataclass(frozen=True, eq=False)
class Feature:
    """A column, with functions of its codes. Each shape varies by about 1 over the clients."""

    column: Column
    is_categorical: bool
    shapes: np.ndarray  # (shapes, codes)
    kinds: tuple[str, ...]  # line, curve, bend, step or level
    standard: tuple[int, ...]  # the shapes that every GLM tries; a search may find the rest
    mirror: tuple[int, ...]  # each shape's counterpart on the other side of its knot

    def squared_z(self, pulls: np.ndarray, masses: np.ndarray, unseen: float = 0) -> np.ndarray:
        """Each shape's score test, from the residuals and the information summed by code."""
        total = masses.sum(axis=0) + 1e-9
        mean, squares = self.shapes @ masses / total, self.shapes**2 @ masses
        spread = np.maximum(squares - total * mean**2, 1e-4 * squares) + 1 + unseen
        return (self.shapes @ pulls - mean * pulls.sum(axis=0)) ** 2 / spread


def bin_features(sample: Sample) -> tuple[Feature, ...]:
    """The features that vary, the period included, in an order that only their content decides."""
    sources = [(PERIOD, sample.period, len(np.unique(sample.period)) <= QUANTILE_BINS)]
    sources += [(i, sample.features[:, i], bool(c)) for i, c in enumerate(sample.categorical)]
    by_content: dict[bytes, Feature] = {}
    for index, all_values, is_categorical in sources:
        values = all_values[:MAX_ROWS].astype(np.float32)
        holds_levels = is_categorical and index != PERIOD
        column = Column(index, _level_edges(values) if holds_levels else _edges(values))
        codes = column.encode(values)
        if codes.min() < codes.max():
            content = hashlib.sha256(np.where(codes == MISSING, np.nan, values).tobytes()).digest()
            by_content.setdefault(content, _describe(column, is_categorical, values, codes))
    return tuple(by_content[content] for content in sorted(by_content))


def _level_edges(levels: np.ndarray) -> tuple[float, ...]:
    """A bin for each level, so that one unseen here is not taken for its neighbour."""
    return tuple(level + 0.5 for level in range(int(np.nan_to_num(levels).max()) + 1))


def _edges(values: np.ndarray) -> tuple[float, ...]:
    ordered = np.sort(values[np.isfinite(values)]).astype(np.float64)
    distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
    above = np.arange(1, len(distinct))
    if len(distinct) > QUANTILE_BINS + EVEN_BINS:
        quantiles = ordered[np.arange(1, QUANTILE_BINS) * len(ordered) // QUANTILE_BINS]
        tail = len(ordered) // 1000
        even = np.linspace(ordered[tail], ordered[-1 - tail], EVEN_BINS)
        above = np.unique(distinct.searchsorted(np.r_[quantiles, even], "right"))
        above = above[above < len(distinct)]
    low, high = distinct[above - 1], distinct[above]
    middle = ((low + high) / 2).astype(np.float32)
    return tuple(float(str(edge)) for edge in np.where(middle > low, middle, np.float32(high)))


def _describe(
    column: Column, is_categorical: bool, values: np.ndarray, codes: np.ndarray
) -> Feature:
    counts = np.bincount(codes, minlength=column.n_codes)
    code = np.arange(column.n_codes)
    shapes: list[np.ndarray] = []
    kinds: list[str] = []
    standard: list[int] = []
    mirror: list[int] = []

    def add(kind: str, is_standard: bool, *sides: np.ndarray) -> None:
        positions = range(len(shapes), len(shapes) + len(sides))
        standard.extend(positions[:is_standard])
        mirror.extend(reversed(positions))
        kinds.extend([kind] * len(sides))
        shapes.extend(sides)

    if is_categorical:
        for level in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            add("level", True, code == level, code != level)
    else:
        known = code != MISSING
        share = counts * known / counts[known].sum()
        below = np.cumsum(share)

        def codes_at(quantiles: tuple[float, ...]) -> set[int]:
            return set(below.searchsorted(quantiles).tolist())

        if column.n_codes == 3:
            add("line", True, code == 2, code == 1)
        elif column.n_codes > 3:
            finite = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
            line = _standardise(np.bincount(codes, finite) / np.maximum(counts, 1), share)
            ranks = _standardise(normal_scores(share), share)
            # A skewed feature tends to act through its log. A search may still find its plain line.
            line, *plain = [ranks, line] if 4 * share @ (line * ranks) < 0.9 else [line]
            add("line", True, line * known)
            for values_as_given in plain:
                add("line", False, values_as_given * known)
            add("curve", True, _standardise(line**2, share) * known)
            bends = codes_at(BENDS)
            for knot in sorted((bends | codes_at(FINE_BENDS)) - {1, code[-1]}):
                sides = [(line - line[knot]).clip(0) * known, (line[knot] - line).clip(0) * known]
                add("bend", knot in bends, *sides[:: 1 if below[knot] > 0.5 else -1])
            steps = codes_at(STEPS)
            for knot in code[1:-1].tolist():
                add("step", knot in steps, code > knot, known & (code <= knot))
        if counts[MISSING]:
            add("line", True, ~known, known)
    tables = np.array(shapes, np.float32)
    return Feature(column, is_categorical, tables, tuple(kinds), tuple(standard), tuple(mirror))


def normal_scores(share: np.ndarray) -> np.ndarray:
    """Where each code's clients would stand, were the feature normal."""
    return ndtri((share.cumsum() - share / 2).clip(1e-3, 1 - 1e-3))


def _standardise(values: np.ndarray, share: np.ndarray) -> np.ndarray:
    """To a deviation of 1/2, like an even 0/1 column, with far outliers pulled in."""
    centred = values - share @ values
    deviation = np.sqrt(share @ centred**2)
    return (centred / (2 * deviation or 1)).clip(-3, 3)
