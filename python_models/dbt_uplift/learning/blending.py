"""Weigh candidates by their errors on rows that they never saw."""

import numpy as np

DRAWS = 4_000
MIN_WEIGHT = 0.08  # a candidate with less is not worth its time in scoring


def blend(
    predictions: dict[str, np.ndarray],
    response: np.ndarray,
    weight: np.ndarray,
    prior: dict[str, float],
) -> dict[str, float]:
    """The posterior mean of weights that sum to 1, under a Dirichlet prior.

    Where the data cannot tell candidates apart, the best-fitting weights are noise. The posterior
    mean stays near the prior there, and nears the best fit as the evidence grows.
    """
    errors = np.array([response - prediction for prediction in predictions.values()])
    draws = np.random.default_rng(0).dirichlet([prior[name] for name in predictions], DRAWS)
    loss = ((draws @ ((errors * weight) @ errors.T)) * draws).sum(axis=1)

    squares = (draws[loss.argmin()] @ errors) ** 2
    disagreement = weight * errors.var(axis=0)
    tiny = np.finfo(float).tiny
    noise = (disagreement * weight) @ squares / (disagreement.sum() + tiny)
    belief = np.exp((loss.min() - loss) / (2 * noise + 1e-12 * abs(loss.max()) + tiny))
    weights = belief @ draws / belief.sum()

    weights[weights < MIN_WEIGHT] = 0
    weights /= weights.sum()
    return {name: float(w) for name, w in zip(predictions, weights, strict=True) if w}
