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
from dbt_uplift.learning.study import Study, shared


@dataclass(frozen=True)
class Residuals:
    """The R-loss of a prediction is the weighted sum of its squared gaps to `effect`."""

    chosen: np.ndarray  # the rows that could have been in either arm
    effect: np.ndarray
    weight: np.ndarray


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
        surprise = campaign.observed(target)[chosen] - (control + share * (treated - control))
        exposure = (campaign.arm[chosen] == offer) - share
        by_offer.append(Residuals(chosen, surprise / exposure, exposure**2))
    return by_offer
