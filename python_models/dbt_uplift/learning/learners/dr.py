"""The DR-learner (Kennedy, 2023): a regression of doubly robust scores on the features."""

import numpy as np

from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Formula, stack
from dbt_uplift.learning.links import IDENTITY
from dbt_uplift.learning.nuisance import cross_fitted
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.study import Study

MIN_RELATIVE_PROPENSITY = 0.05  # of the arm's mean: it bounds the weight of any one row


def fit(study: Study, target: Target) -> Formula:
    campaign, expected = study.campaign, cross_fitted(study, target)
    typical = np.average(campaign.propensity, axis=0, weights=campaign.weight)
    propensity = campaign.propensity.clip(MIN_RELATIVE_PROPENSITY * typical + 1e-9)
    in_arm = campaign.arm[:, None] == np.arange(campaign.n_arms)
    scores = expected + in_arm * (campaign.observed(target)[:, None] - expected) / propensity
    return stack(
        Regression(study.rows.pooled(), scores[:, offer] - scores[:, 0], IDENTITY).trees
        for offer in study.offers
    )
