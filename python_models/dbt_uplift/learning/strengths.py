"""How strong a confounder each feature would be, were it hidden.

The scales are those of Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis, 2022, "Long story
short". Instead of fitting every model again without the feature, this takes from the fitted values
the part that only that feature's bins explain.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

BINS = 8
MOST_COLUMNS = 400
QUANTILES = (np.arange(16) + 0.5) / 16


@dataclass(frozen=True)
class Design:
    """A least-squares fit of any values to the features' bins."""

    bins: np.ndarray
    feature_of: np.ndarray  # each column of the bins
    weight: np.ndarray
    inverse: np.ndarray

    @classmethod
    def of(
        cls, features: np.ndarray, feature_of: np.ndarray, is_code: np.ndarray, weight: np.ndarray
    ) -> Design:
        most = int(np.clip(MOST_COLUMNS // max(len(feature_of), 1), 2, BINS))
        columns, owners = [np.ones(len(features))], [-1]
        for values, feature, holds_levels in zip(features.T, feature_of, is_code, strict=True):
            known = values[~np.isnan(values)]
            if holds_levels:  # the commonest have the lowest codes
                own = [values == code for code in range(1, 4 * most)]
            else:
                ends = np.quantile(known, np.arange(1, most) / most) if len(known) else known
                ranks = known.searchsorted(values, sorter=np.argsort(known)) / len(values)
                own = [np.isnan(values), ranks, *(values > end for end in np.unique(ends))]
            own = [column for column in own if column.min() != column.max()]
            columns, owners = columns + own, owners + [feature] * len(own)
        bins, weight = np.array(columns, np.float64).T, weight / weight.sum()
        gram = bins.T @ (bins * weight[:, None])
        return cls(bins, np.array(owners), weight, np.linalg.inv(gram + 1e-7 * np.eye(len(gram))))

    def own_parts(self, values: np.ndarray) -> dict[int, np.ndarray]:
        """By feature, what the fit of these columns of values loses without it."""
        slopes = self.inverse @ (self.bins.T @ (values * self.weight[:, None]))
        parts = {}
        for feature in np.unique(self.feature_of)[1:]:
            own = self.feature_of == feature
            block = np.linalg.solve(self.inverse[np.ix_(own, own)], slopes[own])
            parts[int(feature)] = self.bins @ (self.inverse[:, own] @ block)
        return parts

    def treatment_shares(self, chances: np.ndarray) -> dict[int, np.ndarray]:
        """By feature and offer, how much it adds to the mean square of the inverse propensities."""
        could_get, scores = chances > 0, logit(chances.clip(0.01, 0.99))

        def mean_square(each: np.ndarray) -> np.ndarray:
            by_arm = self.weight @ (could_get / each)
            return by_arm[0] + by_arm[1:]

        shares = {}
        for feature, part in self.own_parts(scores).items():
            others = np.quantile(part, QUANTILES, axis=0)
            without = np.mean([expit(scores - part + other) for other in others], axis=0)
            shares[feature] = (mean_square(expit(scores)) / mean_square(without) - 1).clip(0, 0.99)
        return shares

    def outcome_shares(
        self, observed: np.ndarray, expected: np.ndarray, arm: np.ndarray
    ) -> dict[int, np.ndarray]:
        """By feature and offer, how much it would add to the squared errors, as a share of them."""

        def in_both_arms(errors: np.ndarray) -> np.ndarray:
            squares = self.weight * errors[np.arange(len(arm)), arm] ** 2
            by_arm = np.bincount(arm, squares, expected.shape[1])
            return by_arm[0] + by_arm[1:]

        noise = in_both_arms(observed[:, None] - expected)
        return {
            feature: (in_both_arms(part) / (noise + 1e-300)).clip(0, 1)
            for feature, part in self.own_parts(expected).items()
        }
