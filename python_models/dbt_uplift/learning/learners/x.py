"""The X-learner (Künzel, Sekhon, Bickel and Yu, 2019).

Each row's effect is imputed from the other arm's model. A model of those effects is fitted in each
arm, and the two are mixed so that the one imputed from the larger arm counts for more.
"""

import numpy as np

from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Formula, stack
from dbt_uplift.learning.learners.t import arm_models
from dbt_uplift.learning.links import IDENTITY
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.study import Study


def fit(study: Study, target: Target) -> Formula:
    rows, observed = study.rows, study.campaign.observed(target)
    expected = study.predict(arm_models(study, target))

    def model(arm: int, effect: np.ndarray) -> Formula:
        chosen = rows.arm == arm
        return Regression(rows.take(chosen).pooled(), effect[chosen], IDENTITY).trees

    on_treated = stack(model(offer, observed - expected[:, 0]) for offer in study.offers)
    on_controls = stack(model(0, expected[:, offer] - observed) for offer in study.offers)
    share = study.propensity.offers / (study.propensity.offers + study.propensity.control)
    return on_treated + share * (on_controls - on_treated)
