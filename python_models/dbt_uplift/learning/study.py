"""A set of rows to learn from, which remembers its fits so that learners share them."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from dbt_uplift.learning.binning import Feature, bin_features
from dbt_uplift.learning.data import Campaign, Target
from dbt_uplift.learning.fitted import CrossFit
from dbt_uplift.learning.formula import Formula, predict
from dbt_uplift.learning.links import IDENTITY, LOGIT, Link
from dbt_uplift.learning.rows import Rows
from dbt_uplift.learning.sharing import in_parallel, shared


class Study:
    """On a pilot's folds all choices are made. Other studies follow the mean of their pilots'."""

    def __init__(
        self, campaign: Campaign, propensity: Formula, pilots: Sequence[Study] = ()
    ) -> None:
        self.campaign = campaign
        self.propensity = propensity
        self.pilots = pilots or [self]
        self.pilot = self.pilots[0]
        self.features: tuple[Feature, ...] = (
            self.pilot.features if pilots else bin_features(campaign)
        )

    @property
    @shared
    def rows(self) -> Rows:
        return Rows.of(self.campaign, self.features, self.campaign.n_arms)

    @property
    def offers(self) -> range:
        return range(1, self.campaign.n_arms)

    @property
    def targets(self) -> list[Target]:
        return ["outcome"] if self.campaign.revenue is None else ["outcome", "profit"]

    def link(self, target: Target) -> Link:
        return LOGIT if target == "outcome" and self.campaign.is_conversion else IDENTITY

    def on(self, campaign: Campaign) -> Study:
        """A study of other rows, with the same pilots."""
        return Study(campaign, self.propensity, self.pilots)

    @property
    @shared
    def folds(self) -> list[Study]:
        """Studies that each leave out one fold."""
        n_folds = 4 if len(self.rows) < 10_000 else 3
        fold = self.campaign.bucket % n_folds
        return [self.on(self.campaign.take(fold != left_out)) for left_out in range(n_folds)]

    def predict(self, formula: Formula) -> np.ndarray:
        return predict([formula], self.campaign.features, self.campaign.period)[0]

    def out_of_fold(self, fit: Callable[[Study], Sequence[Formula]]) -> list[np.ndarray]:
        """Predictions for these rows: the mean of each pilot's fold that left out their bucket."""
        rows, by_pilot = self.campaign, []
        for pilot in self.pilots:
            fits = tuple(map(tuple, in_parallel(fit, pilot.folds)))
            keys = rows.period, rows.bucket, np.zeros_like(rows.is_test)
            by_pilot.append(CrossFit(fits, fits[0]).predict(rows.features, *keys))
        return [np.mean(values, axis=0) for values in zip(*by_pilot, strict=True)]


class Learner(Protocol):
    def __call__(self, study: Study, target: Target, /) -> Formula:
        """Fit each offer's effect on the target."""
