"""The R-learner (Nie and Wager, 2021).

What the features do not explain of the outcome is regressed on what they do not explain of the
treatment. Each offer is compared with the control, on the rows of those two arms.
"""

from dataclasses import dataclass

import numpy as np

from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Formula, stack
from dbt_uplift.learning.links import IDENTITY
from dbt_uplift.learning.nuisance import cross_fitted
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.sharing import shared
from dbt_uplift.learning.study import Study


@dataclass(frozen=True)
class Residuals:
    """The R-loss of a prediction is the weighted sum of its squared gaps to `effect`."""

    chosen: np.ndarray  # the rows that could have been in either arm
    effect: np.ndarray
    weight: np.ndarray
    precision: np.ndarray  # a further weight, which makes the loss a sharper judge of models


def fit(study: Study, target: Target) -> Formula:
    return stack(model.trees for model in regressions(study, target))


@shared
def regressions(study: Study, target: Target) -> list[Regression]:
    return [
        Regression(study.rows.take(r.chosen).pooled().weighted(r.weight), r.effect, IDENTITY)
        for r in residuals(study, target)
    ]


@shared
def residuals(study: Study, target: Target) -> list[Residuals]:
    campaign, by_offer = study.campaign, []
    for offer in study.offers:
        pair = campaign.propensity[:, [0, offer]]
        chosen = np.isin(campaign.arm, (0, offer)) & (pair > 0).all(axis=1)
        share = (pair[chosen, 1] / pair[chosen].sum(axis=1)).clip(1e-6, 1 - 1e-6)
        control, treated = cross_fitted(study, target)[chosen][:, [0, offer]].T
        expected = control + share * (treated - control)
        surprise = campaign.observed(target)[chosen] - expected
        exposure = (campaign.arm[chosen] == offer) - share
        precision = _precision(surprise, expected, campaign.weight[chosen] * exposure**2)
        by_offer.append(Residuals(chosen, surprise / exposure, exposure**2, precision))
    return by_offer


def _precision(surprise: np.ndarray, expected: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """How quiet each row's noise is, judged from the rows with a like expectation."""
    if not surprise.any():
        return np.ones_like(surprise)
    like = np.quantile(expected, np.arange(1, 8) / 8).searchsorted(expected)
    noise = np.bincount(like, weight * surprise**2) / np.bincount(like, weight).clip(1e-30)
    return 1 / (0.2 + noise[like] / np.average(surprise**2, weights=weight))
