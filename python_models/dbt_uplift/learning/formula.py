"""Fitted functions of a client's features, which combine with ordinary arithmetic.

A formula evaluates to one row per arm (or offer) and one column per client; a single row stands
for every arm. No step mixes clients, so a prediction does not depend on its batch.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

PERIOD = -1  # the index of the column that holds the period
MISSING = 0  # the code of a missing value
CHUNK = 16_384  # clients evaluated at once: few enough to stay in the CPU's cache
MAX_MARGIN = 30.0


@dataclass(frozen=True)
class Column:
    """A feature cut into bins. Models see only the bin's code, counted from 1."""

    index: int
    edges: tuple[float, ...]

    @property
    def n_codes(self) -> int:
        return len(self.edges) + 2

    @cached_property
    def _lower_bounds(self) -> np.ndarray:
        return np.array([-np.inf, *self.edges], np.float32)[:, None]

    def encode(self, values: np.ndarray) -> np.ndarray:
        # Counting the bounds passed is several times faster than a binary search; NaN passes none.
        values = np.ascontiguousarray(values, np.float32)
        codes = np.empty(len(values), np.uint8)
        for start in range(0, len(values), CHUNK):
            passed = values[start : start + CHUNK] >= self._lower_bounds
            passed.view(np.uint8).sum(axis=0, dtype=np.uint8, out=codes[start : start + CHUNK])
        return codes


class Batch:
    """Clients being scored. Each column is coded, and each formula evaluated, only once.

    A formula's values are let go after their last use, so that the next ones reuse warm memory.
    """

    def __init__(self, features: np.ndarray, period: np.ndarray, uses: Counter[Formula]) -> None:
        self.size = len(features)
        self._features = features
        self._period = period
        self._uses_left = uses.copy()
        self._codes: dict[Column, np.ndarray] = {}
        self._values: dict[Formula, np.ndarray] = {}

    @classmethod
    def of_codes(cls, codes: dict[Column, np.ndarray], size: int) -> Batch:
        """Clients who are binned already."""
        batch = cls(np.empty((size, 0)), np.empty(size), Counter())
        batch._codes = codes
        return batch

    def codes(self, column: Column) -> np.ndarray:
        if column not in self._codes:
            values = self._period if column.index == PERIOD else self._features[:, column.index]
            self._codes[column] = column.encode(values)
        return self._codes[column]

    def value(self, formula: Formula) -> np.ndarray:
        if formula not in self._values:
            self._values[formula] = formula.evaluate(self)
        self._uses_left[formula] -= 1
        return self._values[formula] if self._uses_left[formula] else self._values.pop(formula)


class Formula:
    def evaluate(self, batch: Batch) -> np.ndarray:
        raise NotImplementedError

    def apply(self, operator: str, *others: Formula | float) -> Formula:
        operands = (o if isinstance(o, Formula) else Constant((float(o),)) for o in others)
        return Operation(operator, (self, *operands))

    def __add__(self, other: Formula | float) -> Formula:
        return self.apply("add", other)

    def __sub__(self, other: Formula | float) -> Formula:
        return self.apply("subtract", other)

    def __mul__(self, other: Formula | float) -> Formula:
        return self.apply("multiply", other)

    def __truediv__(self, other: Formula | float) -> Formula:
        return self.apply("divide", other)

    @property
    def control(self) -> Formula:
        return self.apply("control")

    @property
    def offers(self) -> Formula:
        return self.apply("offers")

    @property
    def uplift(self) -> Formula:
        return self.offers - self.control


@dataclass(frozen=True, eq=False)
class Constant(Formula):
    values: tuple[float, ...]

    def evaluate(self, batch: Batch) -> np.ndarray:
        return np.broadcast_to(np.array(self.values)[:, None], (len(self.values), batch.size))


OPERATORS: dict[str, Callable[..., np.ndarray]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": lambda amount, chance: amount / np.maximum(chance, 1e-12),
    "at_least": np.maximum,
    "at_most": np.minimum,
    "exp": lambda margin: np.exp(margin.clip(-MAX_MARGIN, MAX_MARGIN)),
    "expit": lambda margin: 1 / (1 + np.exp(-margin.clip(-MAX_MARGIN, MAX_MARGIN))),
    "control": lambda arms: arms[:1],
    "offers": lambda arms: arms[1:],
    "total": lambda arms: reduce(np.add, arms)[None],
    "stack": lambda *arms: np.concatenate(arms),
}


@dataclass(frozen=True, eq=False)
class Operation(Formula):
    operator: str
    operands: tuple[Formula, ...]

    def evaluate(self, batch: Batch) -> np.ndarray:
        return OPERATORS[self.operator](*map(batch.value, self.operands))


def stack(formulas: Iterable[Formula]) -> Formula:
    return Operation("stack", tuple(formulas))


def weighted_sum(parts: Iterable[tuple[Formula, float]]) -> Formula:
    return reduce(Formula.__add__, (formula * weight for formula, weight in parts))


def predict(
    formulas: Sequence[Formula], features: np.ndarray, period: np.ndarray | None = None
) -> list[np.ndarray]:
    """Each formula's values as (clients, arms): in the latest period, unless one is given."""
    if period is None:
        period = np.full(len(features), np.inf, np.float32)
    chunks, uses = [], _uses(formulas)
    for start in range(0, max(len(features), 1), CHUNK):
        batch = Batch(features[start : start + CHUNK], period[start : start + CHUNK], uses)
        chunks.append([batch.value(formula) for formula in formulas])
    return [np.concatenate(values, axis=1).T for values in zip(*chunks, strict=True)]


def _uses(formulas: Iterable[Formula]) -> Counter[Formula]:
    """How often each formula is asked for, by the caller or as an operand."""
    uses: Counter[Formula] = Counter()
    asked = list(formulas)
    for formula in asked:
        uses[formula] += 1
        if uses[formula] == 1:
            asked += getattr(formula, "operands", ())
    return uses


def rounded(values: np.ndarray) -> np.ndarray:
    """Fitted values, on a standardised scale, with no more digits than are worth storing."""
    return np.round(np.asarray(values, np.float64), 6)
