"""A small network of the effect, which finds the smooth shapes that a GLM has no terms for."""

import numpy as np
from sklearn.neural_network import MLPRegressor

from dbt_uplift.learning.binning import Feature, normal_scores
from dbt_uplift.learning.formula import MISSING, Formula, rounded
from dbt_uplift.learning.lookups import Lookup
from dbt_uplift.learning.network import Network
from dbt_uplift.learning.streaming.spool import Spool

LAYERS = (48, 24)
MAX_PASSES, ROWS_TO_SEE = 3, 6_000_000
MAX_LEVELS = 12  # of a category: the GLM has a term for each of the rest
GAIN = 5.0  # effects are small beside their noise, and a network starts with outputs near 1
PENALTY = 5.0  # on a million rows


def fit(spool: Spool, baseline: Formula) -> Formula:
    inputs = [_inputs(*each) for each in zip(spool.features, next(iter(spool)).codes, strict=True)]
    network = MLPRegressor(
        hidden_layer_sizes=LAYERS,
        alpha=PENALTY / np.sqrt(spool.size / 1e6),
        learning_rate_init=2e-3,
        shuffle=False,  # the rows come in the order of a hash
        random_state=0,
    )
    passes = int(np.clip(round(ROWS_TO_SEE / spool.size), 1, MAX_PASSES))
    mean: list[np.ndarray] = []
    steps = (chunk for _ in range(passes) for chunk in spool)
    for step, chunk in enumerate(steps, start=1 - passes * len(spool) // 2):
        values = [
            each.table.take(row, axis=1) for each, row in zip(inputs, chunk.codes, strict=True)
        ]
        network.batch_size = min(2048, len(chunk.response))
        network.partial_fit(
            np.vstack([*values, chunk.baseline]).T.copy(), GAIN * chunk.response, chunk.weight
        )
        # The mean of the path's second half loses the steps' noise (Polyak and Juditsky, 1992).
        latest = [*network.coefs_, *network.intercepts_]
        if step <= 1:
            mean = [values.astype(np.float64) for values in latest]
        else:
            mean = [old + (new - old) / step for old, new in zip(mean, latest, strict=True)]
    layers = len(network.coefs_)
    stored = tuple(Lookup(each.column, rounded(each.table)) for each in inputs)
    weights, biases = (tuple(map(rounded, part)) for part in (mean[:layers], mean[layers:]))
    return Network(stored, (baseline,), weights, biases) * (1 / GAIN)


def _inputs(feature: Feature, codes: np.ndarray) -> Lookup:
    """Normal scores of the ranks, or an indicator of each common level. Each has a mean of 0."""
    share = np.bincount(codes, minlength=feature.column.n_codes) / len(codes)
    code = np.arange(len(share))
    if feature.is_categorical:
        tables = [2.0 * (code == level) for level in np.argsort(-share, kind="stable")[:MAX_LEVELS]]
    else:
        known = share * (code != MISSING) / ((1 - share[MISSING]) or 1)
        tables = [normal_scores(known) * (code != MISSING)]
        if share[MISSING]:
            tables.append(2.0 * (code == MISSING))
    centred = np.array(tables) - (np.array(tables) @ share)[:, None]
    return Lookup(feature.column, centred.astype(np.float32))
