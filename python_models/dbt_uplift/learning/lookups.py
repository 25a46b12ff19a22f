"""The margin of a GLM, scored from tables.

Most terms share a few small columns. So terms are added up ahead of time for every combination of
their columns' codes, and a client then costs one lookup for many terms.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from math import prod

import numpy as np

from dbt_uplift.learning.formula import Batch, Column, Formula

MAX_CELLS = 8_192  # of a grid: it stays in the CPU's cache, and takes no time to fill


@dataclass(frozen=True, eq=False)
class Lookup:
    """A value for each arm and each code of one column."""

    column: Column
    table: np.ndarray


Product = tuple[Lookup, ...]


@dataclass(frozen=True)
class Grid:
    """A value for each combination of the columns' codes, and each arm."""

    columns: tuple[Column, ...]
    values: np.ndarray  # (cells, arms)

    @classmethod
    def of(cls, products: list[Product], n_arms: int) -> Grid:
        columns = _columns(products)
        every_cell = np.indices([column.n_codes for column in columns]).reshape(len(columns), -1)
        codes = dict(zip(columns, every_cell, strict=True))
        values = np.zeros((n_arms, _cells(columns)))
        for product in products:
            values += reduce(np.multiply, (f.table.take(codes[f.column], axis=1) for f in product))
        return cls(columns, values.T.copy())

    def at(self, batch: Batch) -> np.ndarray:
        first, *others = self.columns
        cell = batch.codes(first).astype(np.uint16)
        for column in others:
            cell *= column.n_codes
            cell += batch.codes(column)
        return self.values.take(cell, axis=0, mode="clip")


@dataclass(frozen=True, eq=False)
class SumOfProducts(Formula):
    intercepts: tuple[float, ...]
    products: tuple[Product, ...]

    @cached_property
    def _grids(self) -> list[list[Grid]]:
        """The same sum of products, with as few factors as the size of a grid allows."""
        n_arms = len(self.intercepts)
        small = [product for product in self.products if _cells(_columns([product])) <= MAX_CELLS]
        return [[Grid.of(group, n_arms)] for group in _grouped(small)] + [
            [Grid.of([(factor,)], n_arms) for factor in product]
            for product in self.products
            if product not in small
        ]

    def evaluate(self, batch: Batch) -> np.ndarray:
        margin = np.zeros((batch.size, len(self.intercepts)))
        for factors in self._grids:
            margin += reduce(np.multiply, (grid.at(batch) for grid in factors))
        return np.add(margin.T, np.array(self.intercepts)[:, None], order="C")


def _grouped(products: list[Product]) -> list[list[Product]]:
    """Largest first, each product joins the group whose grid it enlarges least."""
    groups: dict[frozenset[Column], list[Product]] = {}
    for product in sorted(products, key=lambda product: -_cells(_columns([product]))):
        own = frozenset(factor.column for factor in product)
        with_room = [columns for columns in groups if _cells(columns | own) <= MAX_CELLS]
        joined = min(with_room, key=lambda columns: _cells(own - columns), default=own)
        members = groups.pop(joined, [])
        groups.setdefault(joined | own, []).extend([*members, product])
    return list(groups.values())


def _columns(products: list[Product]) -> tuple[Column, ...]:
    return tuple(dict.fromkeys(factor.column for product in products for factor in product))


def _cells(columns: Iterable[Column]) -> int:
    return prod(column.n_codes for column in columns)
