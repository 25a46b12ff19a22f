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
    means = np.bincount(arm, weight * response) / np.bincount(arm, weight).clip(1e-30)
    pulls = [weight * (response - means[arm])]
    if rows.n_arms > 1:
        pulls.append(pulls[0] * ((arm > 0) - np.average(arm > 0, weights=weight)))

    kept: set[int] = set()
    for pull in pulls:
        pull = pull - weight * pull.sum() / weight.sum()
        pull /= np.sqrt(pull @ pull / weight.sum()) or 1
        promise = np.zeros(len(rows.features))
        for i, (feature, codes) in enumerate(zip(rows.features, rows.codes[:, some], strict=True)):
            sums = (np.bincount(codes, w, feature.column.n_codes)[:, None] for w in (pull, weight))
            promise[i] = feature.squared_z(*sums).max()
        best = np.argsort(-promise, kind="stable")[: MAX_FEATURES // len(pulls)]
        kept.update(best[promise[best] > 2 * np.log(len(promise))].tolist())
    positions = sorted(kept)
    features = tuple(rows.features[i] for i in positions)
    return replace(rows, features=features, codes=rows.codes[positions])
