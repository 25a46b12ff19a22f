"""How far from the history a model can be trusted, in the features that drive its scores."""

import numpy as np

from dbt_uplift.learning.data import Scores
from dbt_uplift.learning.fitted import Model

MARGIN = 0.25  # of the history's range, on each side
LEAST_SWAY = 0.1  # of the scores' size
TRIAL_ROWS = 2000


def trusted_range(model: Model, features: np.ndarray, index: int) -> tuple[float, float] | None:
    """None if the feature hardly moves the scores when clients swap their values of it."""
    values = features[:, index][np.isfinite(features[:, index])].astype(np.float64)
    if not len(values):
        return None
    trial = features[:TRIAL_ROWS].copy(order="F")
    before = _effects(model.score(trial))
    trial[:, index] = np.roll(trial[:, index], 1)
    # A swap differs by two draws, so it has twice the variance.
    sway = np.mean((_effects(model.score(trial)) - before) ** 2, axis=0) / 2
    if not (sway > LEAST_SWAY**2 * np.mean(before**2, axis=0)).any():
        return None
    margin = MARGIN * np.ptp(values)
    return float(values.min() - margin), float(values.max() + margin)


def _effects(scores: Scores) -> np.ndarray:
    effects = [each for each in (scores.uplift, scores.profit_uplift) if each is not None]
    return np.hstack(effects).astype(np.float64)
