"""What each feature adds to a score, as Shapley values from sampled orders of the features.

Štrumbelj and Kononenko, 2014, "Explaining prediction models and individual predictions with feature
contributions".
"""

from collections.abc import Callable

import numpy as np

PATHS = 16  # from a typical client to the one explained. Half take the others' orders backwards
TYPICAL_CLIENTS = 500
MOST_CELLS = 4_000_000


def contributions(
    score: Callable[[np.ndarray], np.ndarray],
    rows: np.ndarray,
    population: np.ndarray,
    feature_of: np.ndarray,
) -> np.ndarray:
    """By row, feature and offer. `feature_of` gives each column's feature, counted from 0."""
    population = population[:: len(population) // (20 * TYPICAL_CLIENTS) + 1]
    by_score = population[np.argsort(score(population).sum(axis=1), kind="stable")]

    def spread(size: int) -> np.ndarray:
        """Evenly along the scores, so that few stand for all."""
        return by_score[((np.arange(size) + 0.5) * len(by_score) / size).astype(int)]

    rng, features = np.random.default_rng(0), len(set(feature_of))
    orders = [rng.permutation(features) for _ in range(PATHS // 2)]
    both = np.vstack([rows, spread(TYPICAL_CLIENTS)])
    parts = np.array_split(both, both.size * (features + 1) // MOST_CELLS + 1)
    total: np.ndarray = np.zeros(1)
    turns = [turn for order in orders for turn in (order, features - 1 - order)]
    for turn, start in zip(turns, spread(PATHS), strict=True):
        is_own = turn[feature_of.astype(int)] < np.arange(features + 1)[:, None]
        paths = (np.where(is_own[:, None], part, start) for part in parts)
        along = [score(np.concatenate(path)).reshape(*path.shape[:2], -1) for path in paths]
        total = total + np.diff(np.hstack(along), axis=0)[turn].swapaxes(0, 1) / PATHS
    # Exact values average to 0, so the typical clients' mean is the luck of the starts.
    return total[: len(rows)] - total[len(rows) :].mean(axis=0)
