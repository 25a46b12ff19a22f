"""The R-learner (Nie and Wager, 2021).

What the features do not explain of the outcome is regressed on what they do not explain of the
treatment. Each offer is compared with the control, on the rows of those two arms.
"""

from dataclasses import dataclass

import numpy as np

from dbt_uplift.learning.data import Campaign, Target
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
    precision: np.ndarray  # a further weight, by which quiet rows count for more


@shared
def fit(study: Study, target: Target) -> Formula:
    return stack(_regression(study, r, r.weight).trees for r in residuals(study, target))


@shared
def glm(study: Study, target: Target) -> Formula:
    return stack(
        _regression(study, r, r.weight * r.precision).glm for r in residuals(study, target)
    )


def _regression(study: Study, part: Residuals, weight: np.ndarray) -> Regression:
    return Regression(study.rows.take(part.chosen).pooled().weighted(weight), part.effect, IDENTITY)


@shared
def residuals(study: Study, target: Target) -> list[Residuals]:
    return residuals_given(study.campaign, target, cross_fitted(study, target))


def residuals_given(campaign: Campaign, target: Target, by_arm: np.ndarray) -> list[Residuals]:
    by_offer = []
    for offer in range(1, campaign.n_arms):
        pair = campaign.propensity[:, [0, offer]]
        chosen = np.isin(campaign.arm, (0, offer)) & (pair > 0).all(axis=1)
        share = (pair[chosen, 1] / pair[chosen].sum(axis=1)).clip(1e-6, 1 - 1e-6)
        control, treated = by_arm[chosen][:, [0, offer]].T
        expected = control + share * (treated - control)
        surprise = campaign.observed(target)[chosen] - expected
        exposure = (campaign.arm[chosen] == offer) - share
        precision = _precision(surprise, expected, campaign.weight[chosen] * exposure**2)
        by_offer.append(Residuals(chosen, surprise / exposure, exposure**2, precision))
    return by_offer


def loss_terms(rows: Campaign, by_offer: list[Residuals], uplifts: list[np.ndarray]) -> np.ndarray:
    """Offer after offer: a row of effects, one of weights, and one for each of the predictions."""
    return np.hstack(
        [
            [
                part.effect,
                part.weight * part.precision * rows.weight[part.chosen],
                *(uplift[part.chosen, offer] for uplift in uplifts),
            ]
            for offer, part in enumerate(by_offer)
        ]
    )


def _precision(surprise: np.ndarray, expected: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """How quiet each row's noise is, judged from the rows with a like expectation."""
    if not surprise.any():
        return np.ones_like(surprise)
    like = np.quantile(expected, np.arange(1, 8) / 8).searchsorted(expected)
    noise = np.bincount(like, weight * surprise**2) / np.bincount(like, weight).clip(1e-30)
    return 1 / (0.2 + noise[like] / np.average(surprise**2, weights=weight))
