"""The few rules that keep most of what the scores promise, within the caps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dbt_uplift.explaining.scales import Encoded, Scale
from dbt_uplift.explaining.tree_search import Node, Search, Split

MOST_FEATURES = 10
ROWS_TO_SEARCH, ROWS_TO_FINISH = 3_000, 30_000
LEAST_GAIN = 0.005  # of one more rule, as a share of all that the scores promise
PENALTY = 20  # for passing a cap by its whole size, on that scale


class Test(NamedTuple):
    scale: Scale
    cells: np.ndarray  # whether each one passes


class Rule(NamedTuple):
    cells: dict[Scale, np.ndarray]  # whether each one meets it
    action: int


@dataclass(frozen=True)
class Choices:
    rows: Encoded
    # By row and action: the gain, and then the share that it takes of each cap.
    values: np.ndarray
    prices: np.ndarray  # of the whole of each cap, in gain


def find_rules(scales: list[Scale], choices: Choices) -> list[Rule]:
    surplus = choices.values[..., 0] - choices.values[..., 1:] @ choices.prices
    promised = np.take_along_axis(choices.values[..., 0], surplus.argmax(1)[:, None], 1).sum()
    if promised <= 0:
        return [Rule({}, 0)]
    values = choices.values.clip(None, [np.inf, *[2] * len(choices.prices)])
    values[..., 0] /= promised
    prices, order = choices.prices / promised, np.argsort(surplus[:, 1:].max(1), kind="stable")

    def spread(size: int) -> tuple[np.ndarray, Encoded]:
        kept = order[np.linspace(0, len(order) - 1, min(size, len(order))).astype(int)]
        return kept, {name: column[kept] for name, column in choices.rows.items()}

    def search_on(size: int) -> Search:
        kept, rows = spread(size)
        cells = {scale: scale.cells(rows) for scale in {test.scale for test in tests}}
        passes = np.array([test.cells[cells[test.scale]] for test in tests], np.float32)
        scaled = values[kept] * len(order) / len(kept)
        return Search(passes.reshape(-1, len(kept)).T.copy(), scaled.astype(np.float32), _in_caps)

    kept, rows = spread(ROWS_TO_SEARCH)
    tests = _tests(scales, rows, surplus[kept, 1:])
    search = search_on(ROWS_TO_SEARCH)
    # Prices come first, as hard caps would stop one node from giving up what another can use.
    priced = replace(search, worth=lambda totals: totals[..., 0] - totals[..., 1:] @ prices)
    margins = priced.worth(search.values).astype(np.float32)
    is_best = margins == margins.max(1, keepdims=True)
    starts = [priced.settled(search.grown(each), 0) for each in (margins, is_best * np.float32(1))]
    if len(prices) and tests:
        starts.append(search.of_two_levels(margins))
    trees = [search.settled(start, LEAST_GAIN) for start in dict.fromkeys(starts)]
    tree = max(trees, key=lambda each: search.merit(each, 0, LEAST_GAIN))
    if len(order) > ROWS_TO_SEARCH:
        tree = search_on(ROWS_TO_FINISH if len(prices) else ROWS_TO_SEARCH).settled(
            tree, LEAST_GAIN
        )
    return list(_rules(tree, tests, {}))


def rule_of(rules: list[Rule], rows: Encoded, size: int) -> np.ndarray:
    places = np.zeros(size, np.int32)
    cells = {scale: scale.cells(rows) for rule in rules for scale in rule.cells}
    for place, rule in enumerate(rules[1:], start=1):
        places[np.all([met[cells[scale]] for scale, met in rule.cells.items()], axis=0)] = place
    return places


def _in_caps(totals: np.ndarray) -> np.ndarray:
    excess = (totals[..., 1:] - 1 - 1e-5).clip(0).sum(-1)
    return totals[..., 0] - PENALTY * excess - (excess > 0)


def _tests(scales: list[Scale], rows: Encoded, gains: np.ndarray) -> list[Test]:
    """Of the features along which the gains differ most."""
    found = []
    for scale in scales:
        cells = scale.cells(rows)
        counts = np.bincount(cells, minlength=scale.size)[:, None]
        sums = np.array([np.bincount(cells, each, scale.size) for each in gains.T]).T
        means = sums / np.where(counts, counts, np.nan)
        by_chance = np.count_nonzero(counts) * gains.var(0).sum()
        found.append((np.nansum(means * sums) - by_chance, scale, means))
    best = sorted(found, key=lambda each: -each[0])[:MOST_FEATURES]
    return [Test(scale, cells) for _, scale, means in best for cells in scale.splits(means)]


def _rules(node: Node, tests: list[Test], met: dict[Scale, np.ndarray]) -> Iterator[Rule]:
    if not isinstance(node, Split):
        yield Rule(met, node)
        return
    scale, passes = tests[node.test]
    for child, cells in ((node.yes, passes), (node.no, ~passes)):
        yield from _rules(child, tests, met | {scale: met.get(scale, True) & cells})
