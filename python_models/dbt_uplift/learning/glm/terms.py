"""A GLM's terms: a product of feature shapes, applied in some of the arms."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dbt_uplift.learning.formula import Formula, rounded
from dbt_uplift.learning.lookups import Lookup, SumOfProducts
from dbt_uplift.learning.rows import Rows

Factor = tuple[int, int]  # a feature's position, and one of its shapes
Basis = tuple[Factor, ...]  # their product; empty for an intercept

EVERY_ARM, ANY_OFFER, CONTROL, FIRST_OFFER = range(4)
GRAM_ROWS = 2_000  # summed at once: few enough to stay in cache, and for float32 to be accurate


class Term(NamedTuple):
    basis: Basis
    scope: int  # the arms in which it applies


def scopes(n_arms: int) -> np.ndarray:
    """Which arms each scope covers, (scopes, arms). ANY_OFFER lets offers share what they can."""
    arm = np.arange(n_arms)
    every = np.vstack([arm >= 0, arm > 0, np.eye(n_arms)])
    return every[: {1: ANY_OFFER, 2: FIRST_OFFER}.get(n_arms)]


def expand(rows: Rows, bases: Sequence[Basis]) -> np.ndarray:
    """Each basis on each row, (bases, n)."""
    values = np.empty((len(bases), len(rows)), np.float32)
    for row, basis in zip(values, bases, strict=True):
        row[:] = 1
        for feature, shape in basis:
            row *= rows.features[feature].shapes[shape].take(rows.codes[feature], mode="clip")
    return values


class Cells:
    """Sums rows by code and arm for every feature at once, as a product with a sparse matrix."""

    def __init__(self, rows: Rows) -> None:
        sizes = [feature.column.n_codes * rows.n_arms for feature in rows.features]
        self._starts = np.cumsum([0, *sizes], dtype=np.int32)
        cells = rows.codes.T.astype(np.int32, order="C")
        if rows.n_arms > 1:
            cells *= rows.n_arms
            cells += rows.arm.astype(np.int32)[:, None]
        cells += self._starts[:-1]
        pointers = np.arange(len(rows) + 1, dtype=np.int32) * len(sizes)
        self._cell_of_row = sparse.csc_array(
            (np.ones(cells.size, np.float32), cells.ravel(), pointers),
            shape=(self._starts[-1], len(rows)),
        )

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Of (columns, n), as (cells, columns)."""
        return self._cell_of_row @ values.T

    def split(self, sums: np.ndarray) -> list[np.ndarray]:
        """By feature."""
        return np.split(sums, self._starts[1:-1])


class Design:
    """Terms on rows sorted by arm. Terms that differ only in scope share their arithmetic."""

    def __init__(self, rows: Rows, terms: Sequence[Term]) -> None:
        bounds = rows.arm.searchsorted(np.arange(rows.n_arms + 1)).tolist()
        self.arms = [slice(*pair) for pair in pairwise(bounds)]
        self.terms: list[Term] = []
        self._rows = rows
        self._bases: dict[Basis, int] = {}
        self._blocks: list[np.ndarray] = []  # the bases' values, as they were added
        self.extend(terms)

    def extend(self, terms: Sequence[Term]) -> None:
        new = [basis for basis in dict.fromkeys(t.basis for t in terms) if basis not in self._bases]
        self._bases |= {basis: i for i, basis in enumerate(new, len(self._bases))}
        self._blocks.append(expand(self._rows, new))
        self.terms += terms
        self._basis = np.array([self._bases[term.basis] for term in self.terms], int)
        self._covers = scopes(self._rows.n_arms)[[term.scope for term in self.terms]].T

    def margin(self, coefficients: np.ndarray) -> np.ndarray:
        margin = np.zeros(len(self._rows), np.float32)
        ends = np.cumsum([len(block) for block in self._blocks])
        for covers, arm in zip(self._covers, self.arms, strict=True):
            by_basis = np.bincount(self._basis, coefficients * covers).astype(np.float32)
            for part, block in zip(np.split(by_basis, ends[:-1]), self._blocks, strict=True):
                margin[arm] += part @ block[:, arm]
        return margin

    def sums(self, weight: np.ndarray) -> np.ndarray:
        """Each term's weighted sum."""
        by_arm = [np.hstack([b[:, arm] @ weight[arm] for b in self._blocks]) for arm in self.arms]
        return (np.array(by_arm)[:, self._basis] * self._covers).sum(axis=0)

    def gram(self, weight: np.ndarray, other: Design) -> np.ndarray:
        """The weighted inner products of these terms with the other's."""
        gram = np.zeros((len(self.terms), len(other.terms)))
        root = np.sqrt(weight)
        for i, arm in enumerate(self.arms):
            products = np.zeros((len(self._bases), len(other._bases)))
            for start in range(arm.start, arm.stop, GRAM_ROWS):
                chunk = slice(start, min(start + GRAM_ROWS, arm.stop))
                left = self._scaled(chunk, root)
                products += left @ (left if other is self else other._scaled(chunk, root)).T
            covered = np.outer(self._covers[i], other._covers[i])
            gram += products[self._basis][:, other._basis] * covered
        return gram

    def _scaled(self, chunk: slice, factor: np.ndarray) -> np.ndarray:
        values = np.concatenate([block[:, chunk] for block in self._blocks])
        values *= factor[chunk]
        return values


def to_formula(rows: Rows, terms: Sequence[Term], coefficients: np.ndarray) -> Formula:
    """Fold the terms that differ only in their last shape into one table."""
    covers = scopes(rows.n_arms)
    intercepts = np.zeros(rows.n_arms)
    tables: dict[tuple[Basis, int], np.ndarray] = defaultdict(lambda: np.zeros(1))
    for (basis, scope), coefficient in zip(terms, coefficients, strict=True):
        if basis:
            feature, shape = basis[-1]
            table = np.outer(coefficient * covers[scope], rows.features[feature].shapes[shape])
            tables[basis[:-1], feature] = tables[basis[:-1], feature] + table
        else:
            intercepts += coefficient * covers[scope]

    def lookup(feature: int, table: np.ndarray) -> Lookup:
        arms = table[:1] if (table == table[0]).all() else table
        return Lookup(rows.features[feature].column, rounded(arms))

    products = tuple(
        (*(lookup(f, rows.features[f].shapes[[shape]]) for f, shape in parent), lookup(last, table))
        for (parent, last), table in tables.items()
    )
    return SumOfProducts(tuple(rounded(intercepts).tolist()), products)
