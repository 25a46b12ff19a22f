"""Narrow wide data to the features that show promise, so that time does not grow with the rest."""

from dataclasses import replace

import numpy as np

from dbt_uplift.learning.rows import Rows

MAX_FEATURES = 100
MAX_ROWS = 50_000


def screen(rows: Rows, response: np.ndarray) -> Rows:
    """Keep the features that most clearly move the response, and those that move the effect."""
    if len(rows.features) <= MAX_FEATURES:
        return rows
    some = slice(None, None, 1 + len(rows) // MAX_ROWS)
    arm, weight, response = rows.arm[some], rows.weight[some], response[some]
    weight = weight / weight.mean()
    means = np.bincount(arm, weight * response) / np.bincount(arm, weight).clip(1e-30)
    pulls = [weight * (response - means[arm])]
    if rows.n_arms > 1:
        pulls.append(pulls[0] * ((arm > 0) - np.average(arm > 0, weights=weight)))
    pulls = [_standardised(pull, weight) for pull in pulls]

    promise = np.empty((len(rows.features), len(pulls)))
    for i, feature in enumerate(rows.features):
        codes = rows.codes[i, some].astype(np.intp)
        sums = np.array([np.bincount(codes, w, feature.column.n_codes) for w in (weight, *pulls)]).T
        promise[i] = feature.squared_z(sums[:, 1:], sums[:, :1]).max(axis=0)

    best = np.argsort(-promise, axis=0, kind="stable")[: MAX_FEATURES // len(pulls)]
    clear = np.take_along_axis(promise, best, axis=0) > 2 * np.log(len(promise))
    kept = np.unique(best[clear])
    return replace(rows, features=tuple(rows.features[i] for i in kept), codes=rows.codes[kept])


def _standardised(pull: np.ndarray, weight: np.ndarray) -> np.ndarray:
    centred = pull - weight * pull.sum() / weight.sum()
    return centred / (np.sqrt(centred @ centred / weight.sum()) or 1)
