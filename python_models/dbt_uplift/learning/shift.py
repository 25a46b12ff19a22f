"""Weights that make past clients stand for a list of new ones."""

from dataclasses import dataclass

import numpy as np

LEAST_SHIFT = 0.005  # a stability index too small to matter
MOST_ROWS = 30_000  # of each side, to fit on
MOST_WEIGHT = 30  # a client who needs more has too few like them in the history


@dataclass(frozen=True)
class Shift:
    weights: np.ndarray  # for the past rows, on top of their own
    covered: float  # the share of the list that the past rows can stand for


def effective_rows(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum())


def has_shifted(past: np.ndarray, weights: np.ndarray, listed: np.ndarray) -> bool:
    """Whether any feature's tenths differ between the two, beyond chance."""
    noise = 1 / effective_rows(weights) + 1 / len(listed)
    for before, now in zip(past.T, listed.T, strict=True):
        known = before[~np.isnan(before)]
        tenths = np.quantile(known if len(known) else 0, np.arange(1, 10) / 10, method="lower")
        # Each tenth's own value gets a bin, as a flag has no other. NaN sorts after infinity.
        edges = np.unique([*tenths, *np.nextafter(tenths, np.inf), np.inf])
        old, new = (
            np.bincount(edges.searchsorted(side, "right"), weight, len(edges) + 1) / weight.sum()
            for side, weight in ((before, weights), (now, np.ones(len(now))))
        )
        pooled = (old * len(past) + new * len(listed)) / (len(past) + len(listed))
        bins = np.count_nonzero(pooled) - 1
        distance = ((old - new)[pooled > 0] ** 2 / pooled[pooled > 0]).sum()
        if distance > LEAST_SHIFT + noise * (bins + 4 * np.sqrt(2 * bins) + 5):
            return True
    return False


def shift_between(
    past: np.ndarray, weights: np.ndarray, listed: np.ndarray, categorical: np.ndarray
) -> Shift:
    """The odds that a classifier gives a row of being on the list are its weight."""
    from threadpoolctl import threadpool_limits

    # These import LightGBM, which a run from a stored model otherwise does without.
    from dbt_uplift.learning.binning import bin_features
    from dbt_uplift.learning.data import Sample
    from dbt_uplift.learning.formula import predict
    from dbt_uplift.learning.links import LOGIT
    from dbt_uplift.learning.regression import Regression
    from dbt_uplift.learning.rows import Rows

    random = np.random.default_rng(0)
    # Sorted first, so that the fit depends on neither the order of the rows nor the engine.
    of_past, of_list = (
        random.permutation(np.lexsort(side.T))[:MOST_ROWS] for side in (past, listed)
    )
    sides = past[of_past], listed[of_list]
    sample_weights = np.append(weights[of_past] / weights[of_past].mean(), np.ones(len(of_list)))
    order = random.permutation(sum(map(len, sides)))
    is_listed, zeros = order >= len(sides[0]), np.zeros(len(order), int)
    sample = Sample(
        features=np.asfortranarray(np.concatenate(sides)[order]),
        categorical=categorical,
        arm=zeros,
        weight=sample_weights[order],
        bucket=np.arange(len(order)) % 60,
        is_test=zeros > 0,
        period=zeros,
    )
    with threadpool_limits(1):
        rows = Rows.of(sample, bin_features(sample), 1)
        formula = Regression(rows, is_listed.astype(np.float64), LOGIT).boosted_glm

    def weigh(features: np.ndarray) -> np.ndarray:
        chance = predict([formula], np.asfortranarray(features))[0][:, 0].astype(np.float64)
        return (chance + 1e-9) / (1 - chance + 1e-9) * len(sides[0]) / len(sides[1])

    odds = np.minimum(weigh(past), MOST_WEIGHT)
    return Shift(odds / odds.mean(), float(np.mean(weigh(listed) <= MOST_WEIGHT)))
