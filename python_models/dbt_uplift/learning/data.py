"""What goes into a fit, and what comes out of a model."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

Target = Literal["outcome", "profit"]


@dataclass(frozen=True)
class Sample:
    """Past clients and the arm each got, ordered by a hash of the client id."""

    features: np.ndarray  # (n, d) float32; NaN is missing
    categorical: np.ndarray  # (d,) whether the column holds level codes, 0 to 250
    arm: np.ndarray  # 0 is the control, 1 to K the offers
    weight: np.ndarray  # inverse sampling probability
    bucket: np.ndarray  # 0 to 59, from the client's hash; it decides the fold
    is_test: np.ndarray  # held-out rows, which enter only the final refit
    period: np.ndarray  # which past campaign; the highest is the latest

    def take(self, chosen: np.ndarray) -> Self:
        """The rows that a boolean mask chooses."""
        if chosen.all():
            return self
        per_row = {
            name: values[chosen]
            for name, values in vars(self).items()
            if isinstance(values, np.ndarray) and name not in ("features", "categorical")
        }
        return replace(self, features=self.features.T.compress(chosen, axis=1).T, **per_row)


@dataclass(frozen=True)
class Campaign(Sample):
    """A sample with its outcomes and, if there are any, its profit figures."""

    outcome: np.ndarray
    is_conversion: bool
    propensity: np.ndarray  # (n, K+1); 0 for an arm that the row could not get
    revenue: np.ndarray | None  # 0 unless converted
    cost: np.ndarray | None
    ipc_targets: np.ndarray | None  # (n, K); NaN unless converted

    @property
    def n_arms(self) -> int:
        return self.propensity.shape[1]

    def observed(self, target: Target) -> np.ndarray:
        if target == "outcome":
            return self.outcome
        assert self.revenue is not None and self.cost is not None
        return self.revenue - self.cost


@dataclass(frozen=True)
class Scores:
    """A model's predictions, (n, K) unless noted. Money is None without profit figures."""

    uplift: np.ndarray
    baseline: np.ndarray  # (n,) the expected outcome with no offer
    propensity: np.ndarray  # (n, K+1)
    profit_uplift: np.ndarray | None = None
    expected_cost: np.ndarray | None = None
    ipc: np.ndarray | None = None  # None for a numeric outcome too
    harms: np.ndarray | None = None  # each one's K effects, side by side
