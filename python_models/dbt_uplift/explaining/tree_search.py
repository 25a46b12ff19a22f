"""Improving a small tree of sends.

A regression tree gives the start. Each node in turn then takes its best test, given the rest of the
tree (Carreira-Perpiñán and Tavallali, 2018, "Alternating optimization of decision trees").
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

DEPTH = 3
ROOTS_TRIED = 10


class Split(NamedTuple):
    test: int
    yes: Node
    no: Node


Node = Split | int  # a leaf is its action: 0 sends nothing, and offers count from 1


def _leaves(node: Node) -> int:
    return _leaves(node.yes) + _leaves(node.no) if isinstance(node, Split) else 1


@dataclass(frozen=True)
class Search:
    """The rows that reach a node."""

    passes: np.ndarray  # by row and test
    values: np.ndarray
    worth: Callable[[np.ndarray], np.ndarray]  # of the values summed over the whole tree

    def grown(self, targets: np.ndarray, depth: int = DEPTH) -> Node:
        if not depth or not self.passes.size:
            return int(self.values[..., 0].sum(0).argmax())
        test = self._telling_first(targets)[0]
        sides = zip(self._sides(test), (1, 0), strict=True)
        yes, no = (side.grown(targets[self.passes[:, test] == n], depth - 1) for side, n in sides)
        return Split(test, yes, no)

    def of_two_levels(self, margins: np.ndarray) -> Node:
        """Tries both sides' tests together, which finds the few large groups that fit a cap."""
        found = []
        for test in self._telling_first(margins)[:ROOTS_TRIED]:
            (yes, if_yes), (no, if_no) = (side._stumps() for side in self._sides(test))
            worth = self.worth(if_yes[:, None] + if_no)
            first, second = np.unravel_index(worth.argmax(), worth.shape)
            found.append((worth.max(), Split(test, yes[first], no[second])))
        return max(found, key=lambda each: each[0])[1]

    def settled(self, tree: Node, rule_cost: float) -> Node:
        for _ in range(4):
            tree, before = self._improved(tree, 0, DEPTH, rule_cost + 1e-5), tree
            if tree == before:
                break
        return tree

    def merit(self, node: Node, rest: np.ndarray | int, rule_cost: float) -> float:
        return float(self.worth(rest + self._taken(node).sum(0))) - rule_cost * _leaves(node)

    def _improved(self, node: Node, rest: np.ndarray | int, depth: int, cost: float) -> Node:
        """`rest` is what all other rows add up to."""
        totals = self.values.sum(0)
        options: list[Node] = [int(self.worth(rest + totals).argmax())]
        if depth and self.passes.size:
            options.append(self._best_split(rest, totals))
            if isinstance(node, Split):
                split = self._resplit(node, rest, depth, cost)
                options += [split.yes, split.no, split]
        return max(options, key=lambda each: self.merit(each, rest, cost))

    def _best_split(self, rest: np.ndarray | int, totals: np.ndarray) -> Split:
        passing = np.tensordot(self.passes, self.values, (0, 0))
        worth = self.worth(rest + passing[:, :, None] + (totals - passing)[:, None])
        return Split(*map(int, np.unravel_index(worth.argmax(), worth.shape)))

    def _resplit(self, node: Split, rest: np.ndarray | int, depth: int, cost: float) -> Split:
        if_yes, if_no = self._taken(node.yes), self._taken(node.no)
        worth = self.worth(rest + if_no.sum(0) + self.passes.T @ (if_yes - if_no))
        test = int(worth.argmax()) if worth.max() > worth[node.test] + 1e-6 else node.test
        passing, failing = self._sides(test)
        yes = passing._improved(node.yes, rest + failing._taken(node.no).sum(0), depth - 1, cost)
        no = failing._improved(node.no, rest + passing._taken(yes).sum(0), depth - 1, cost)
        return Split(test, yes, no)

    def _telling_first(self, targets: np.ndarray) -> list[int]:
        """The tests, by how much of the targets' variance they explain."""
        share = self.passes.mean(0)
        apart = ((self.passes.T @ (targets - targets.mean(0))) ** 2).sum(1)
        return np.argsort(-apart / (share * (1 - share) + 1e-3), kind="stable").tolist()

    def _stumps(self) -> tuple[list[Split], np.ndarray]:
        """Each way to send the best offer to one side of a test, and what it adds up to."""
        offer, tests = int(self.values[..., 0].clip(0).sum(0).argmax()), range(self.passes.shape[1])
        passing = self.passes.T @ self.values[:, offer]
        stumps = [Split(test, *actions) for actions in ((offer, 0), (0, offer)) for test in tests]
        return stumps, np.vstack([passing, self.values[:, offer].sum(0) - passing])

    def _sides(self, test: int) -> list[Search]:
        passes = self.passes[:, test] > 0
        return [Search(self.passes[r], self.values[r], self.worth) for r in (passes, ~passes)]

    def _taken(self, node: Node) -> np.ndarray:
        if not isinstance(node, Split):
            return self.values[:, node]
        return np.where(
            self.passes[:, [node.test]] > 0, self._taken(node.yes), self._taken(node.no)
        )
