"""Learn a ridge penalty for each term, by empirical Bayes.

Terms of one group share a spike-and-slab prior whose density and width are unknown. Each term is
judged by its cavity: what the data say about it once the other terms have had their say (Tipping
and Faul, 2003). Its penalty is set to shrink it as far as the posterior mean would.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

FLAT, FOUND = 0, 1  # the groups with fixed priors: intercepts, and terms found by searching
FLAT_VARIANCE = 100.0
FOUND_DENSITY = 0.01
DAMPING = 0.45

_VARIANCES = np.r_[0, 4.0 ** np.arange(-7, 4)]
_DENSITIES = np.array([0.003, 0.02, 0.08, 0.25, 0.6, 1.0])


def _prior(density: float, width: int) -> np.ndarray:
    """Weights over _VARIANCES: a spike at zero, and a slab with heavy tails."""
    distance = np.arange(len(_VARIANCES) - 1) - width
    slab = np.where(distance < 0, 0, 0.15 ** np.abs(distance))
    return np.r_[1 - density, density * slab / slab.sum()]


_WIDTHS = range(len(_VARIANCES) - 2)
_PRIORS = np.array([_prior(density, width) for density in _DENSITIES for width in _WIDTHS])
_FOUND_PRIOR = np.mean([_prior(FOUND_DENSITY, width) for width in _WIDTHS[3:]], axis=0)


@dataclass(frozen=True)
class Posterior:
    coefficients: np.ndarray
    freedom: np.ndarray  # from 0 for a term shrunk away to 1 for one left alone
    root: np.ndarray  # root.T @ root is the covariance of the coefficients


def solve(gram: np.ndarray, moment: np.ndarray, variances: np.ndarray) -> Posterior:
    """Ridge regression, in a form that stays accurate when variances are near zero."""
    scale = np.sqrt(variances)
    system = gram * scale * scale[:, None]
    system.flat[:: len(scale) + 1] += 1
    lower, _ = lapack.dpotrf(system.T, lower=True, overwrite_a=True)
    root, _ = lapack.dtrtri(lower, lower=True, overwrite_c=True)
    freedom = (1 - np.einsum("ij,ij->j", root, root)).clip(1e-12, 1 - 1e-12)
    root *= scale
    return Posterior(root.T @ (root @ moment), freedom, root)


def learn(
    gram: np.ndarray,
    moment: np.ndarray,
    variances: np.ndarray,
    group: np.ndarray,
    doubt: np.ndarray,
    sweeps: int,
) -> np.ndarray:
    """Move `variances` towards their fixed point. `doubt` tilts each group towards sparsity."""
    floor = 1e-4 / (gram.diagonal() + 1)
    log_hyperprior = -np.outer(doubt, np.log(1 - _PRIORS[:, 0]))
    for _ in range(sweeps):
        posterior = solve(gram, moment, variances)
        estimate = posterior.coefficients / posterior.freedom
        noise = variances * (1 - posterior.freedom) / posterior.freedom
        wanted = _matching_variances(estimate, noise, group, log_hyperprior)
        variances = variances ** (1 - DAMPING) * wanted.clip(floor, FLAT_VARIANCE) ** DAMPING
        variances[group == FLAT] = FLAT_VARIANCE
    return variances


def _matching_variances(
    estimate: np.ndarray, noise: np.ndarray, group: np.ndarray, log_hyperprior: np.ndarray
) -> np.ndarray:
    """The variance of the normal prior under which each estimate shrinks to its posterior mean."""
    spread = noise[:, None] + _VARIANCES
    log_likelihood = -(estimate[:, None] ** 2 / spread + np.log(spread)) / 2
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True)) + 1e-100

    evidence = likelihood @ _PRIORS.T
    members = group == np.arange(len(log_hyperprior))[:, None]
    log_belief = log_hyperprior + members @ np.log(evidence)
    belief = np.exp(log_belief - log_belief.max(axis=1, keepdims=True))
    prior = (belief[group] / evidence) @ _PRIORS  # as the rest of the group sees it
    prior[group == FOUND] = _FOUND_PRIOR

    chance = prior * likelihood / spread
    return chance @ _VARIANCES / chance.sum(axis=1)
