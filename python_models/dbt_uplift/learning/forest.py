"""Boosted trees, scored by bit masks as in QuickScorer (Lucchese et al., 2015).

A tree's leaves are the bits of one byte, from left to right. Each split that sends a client right
rules out the leaves to its left, and the client lands in the first leaf that is left standing.
So all trees are walked at once, with one table lookup per column.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dbt_uplift.learning.formula import Batch, Column, Formula

MAX_LEAVES = 8
ARM = -1  # the source of a split on the arm
CELLS = 131_072  # clients times trees walked at once

# Source (a position in `columns`, or ARM), the codes that go left (those listed, or all up to a
# threshold), and the mask of the leaves on the left.
Split = tuple[int, int | tuple[int, ...], int]

_FIRST_LEAF = np.array([max((mask & -mask).bit_length() - 1, 0) for mask in range(256)])


@dataclass(frozen=True, eq=False)
class Forest(Formula):
    columns: tuple[Column, ...]
    n_arms: int
    splits: tuple[tuple[Split, ...], ...]  # by tree
    leaves: np.ndarray  # (trees, MAX_LEAVES)

    @cached_property
    def _standing(self) -> list[np.ndarray]:
        """For each column, and last for the arm: the leaves left standing, by code and tree."""
        sizes = [column.n_codes for column in self.columns] + [self.n_arms]
        tables = [np.full((size, len(self.splits)), 255, np.uint8) for size in sizes]
        for tree, splits in enumerate(self.splits):
            for source, left, left_leaves in splits:
                goes_right = np.ones(sizes[source], bool)
                goes_right[slice(left + 1) if isinstance(left, int) else list(left)] = False
                tables[source][goes_right, tree] &= 255 - left_leaves
        return tables

    @cached_property
    def _value_by_mask(self) -> np.ndarray:
        return self.leaves[:, _FIRST_LEAF].ravel()

    def evaluate(self, batch: Batch) -> np.ndarray:
        *by_column, by_arm = self._standing
        n_trees = len(self.splits)
        standing = np.full((batch.size, n_trees), 255, np.uint8)
        for column, table in zip(self.columns, by_column, strict=True):
            standing &= table.take(batch.codes(column), axis=0, mode="clip")

        offsets = 256 * np.arange(n_trees)
        margin = np.empty((self.n_arms, batch.size))
        step = CELLS // n_trees
        for start in range(0, batch.size, step):
            clients = slice(start, start + step)
            for arm, arm_mask in enumerate(by_arm):
                cells = (standing[clients] & arm_mask) + offsets
                margin[arm, clients] = self._value_by_mask.take(cells, mode="clip").sum(axis=1)
        return margin
