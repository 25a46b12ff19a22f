"""The scales on which models add up, each with the loss that keeps its mean unbiased."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dbt_uplift.learning.formula import OPERATORS, Formula

Elementwise = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Link:
    objective: str  # LightGBM's name for the loss
    operator: str | None  # from margin to mean
    margin: Callable[[float], float]  # and back
    loss: Elementwise  # of the response and the margin
    slopes: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]  # pull, curvature

    def mean(self, margin: Formula) -> Formula:
        return margin.apply(self.operator) if self.operator else margin

    def start(self, response: np.ndarray, weight: np.ndarray) -> float:
        """The margin of the best constant."""
        return float(self.margin(np.average(response, weights=weight)))


def _logit_slopes(response: np.ndarray, margin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    chance = OPERATORS["expit"](margin)
    return response - chance, chance * (1 - chance)


def _log_slopes(response: np.ndarray, margin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Halfway between the observed and the expected curvature, so that no outlier causes a leap.
    ratio = response * OPERATORS["exp"](-margin)
    return ratio - 1, (ratio + 1) / 2


IDENTITY = Link(
    objective="regression",
    operator=None,
    margin=lambda mean: mean,
    loss=lambda response, margin: (response - margin) ** 2 / 2,
    slopes=lambda response, margin: (response - margin, np.ones_like(margin)),
)
LOGIT = Link(
    objective="binary",
    operator="expit",
    margin=lambda mean: np.log((mean + 1e-9) / (1 - mean + 1e-9)),
    loss=lambda response, margin: (
        margin.clip(0) + np.log1p(np.exp(-np.abs(margin))) - response * margin
    ),
    slopes=_logit_slopes,
)
LOG = Link(
    objective="gamma",
    operator="exp",
    margin=np.log,
    loss=lambda response, margin: response * OPERATORS["exp"](-margin) + margin,
    slopes=_log_slopes,
)
