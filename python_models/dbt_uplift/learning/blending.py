"""Weigh candidates by their errors on rows that they never saw."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dbt_uplift.learning.formula import Formula, weighted_sum
from dbt_uplift.learning.sharing import in_parallel
from dbt_uplift.learning.study import Study

DRAWS = 4_000
MIN_WEIGHT = 0.08  # a candidate with less is not worth its time in scoring


class Candidate(NamedTuple):
    fit: Callable[[Study], Formula]
    prior: float  # its weight, relative to the others', where the data cannot choose


def combine(study: Study, candidates: dict[str, Candidate], weights: dict[str, float]) -> Formula:
    """Fit the candidates that have weight, and add them up."""
    fits = in_parallel(lambda name: candidates[name].fit(study), weights)
    return weighted_sum(zip(fits, weights.values(), strict=True))


def priors(candidates: dict[str, Candidate]) -> dict[str, float]:
    return {name: candidate.prior for name, candidate in candidates.items()}


def blend(
    priors: dict[str, float],
    predictions: dict[str, np.ndarray],
    response: np.ndarray,
    weight: np.ndarray,
) -> dict[str, float]:
    """The posterior mean of weights that sum to 1, under a Dirichlet prior.

    Where the data cannot tell candidates apart, the best-fitting weights are noise. The posterior
    mean stays near the prior there, and nears the best fit as the evidence grows.
    """
    errors = np.array([response - prediction for prediction in predictions.values()])
    prior = [priors[name] for name in predictions]
    draws = np.random.default_rng(0).dirichlet(prior, DRAWS)
    loss = ((draws @ ((errors * weight) @ errors.T)) * draws).sum(axis=1)

    # The noise that counts is on the rows where the candidates disagree.
    squares = (draws[loss.argmin()] @ errors) ** 2
    disagreement = weight * errors.var(axis=0)
    tiny = np.finfo(float).tiny
    noise = (disagreement * weight) @ squares / (disagreement.sum() + tiny)
    belief = np.exp((loss.min() - loss) / (2 * noise + 1e-12 * abs(loss.max()) + tiny))
    weights = belief @ draws / belief.sum()
    return dict(zip(predictions, weights.tolist(), strict=True))


def agreed(blends: Sequence[dict[str, float]]) -> dict[str, float]:
    """The mean of some blends, without the candidates that have next to no weight."""
    mean = {name: float(np.mean([each.get(name, 0) for each in blends])) for name in blends[0]}
    kept = {name: weight for name, weight in mean.items() if weight >= MIN_WEIGHT}
    return {name: weight / sum(kept.values()) for name, weight in kept.items()}
