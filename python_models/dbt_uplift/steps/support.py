"""Whether the history holds comparable clients in an arm."""

import numpy as np

# Relative to the arm's share of the history, so that a randomised 4/96 split is fully supported.
LEAST_RELATIVE_PROPENSITY = 0.05


def supported_arms(propensity: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return propensity >= LEAST_RELATIVE_PROPENSITY * shares


def supported_offers(arms: np.ndarray) -> np.ndarray:
    """An offer is compared with the control, so it needs both."""
    return arms[:, 1:] & arms[:, :1]
