"""The T-learner (Künzel, Sekhon, Bickel and Yu, 2019): a model for each arm, and their gaps."""

from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Formula, stack
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.sharing import shared
from dbt_uplift.learning.study import Study


def fit(study: Study, target: Target) -> Formula:
    return arm_models(study, target).uplift


@shared
def arm_models(study: Study, target: Target) -> Formula:
    rows, observed = study.rows, study.campaign.observed(target)
    arms = (rows.arm == arm for arm in range(rows.n_arms))
    return stack(
        Regression(rows.take(arm).pooled(), observed[arm], study.link(target)).trees for arm in arms
    )
