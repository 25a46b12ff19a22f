"""Incremental profit per conversion (Proença and Moraes, 2023), learned from converters alone."""

from dbt_uplift.learning import nuisance
from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Formula, stack
from dbt_uplift.learning.learners import t
from dbt_uplift.learning.links import IDENTITY
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.sharing import shared
from dbt_uplift.learning.study import Study


@shared
def fit(study: Study, target: Target) -> Formula:
    if target == "outcome":  # the method says nothing of conversion uplift
        return t.fit(study, target)
    targets = study.campaign.ipc_targets
    if targets is None:
        raise ValueError("The ipc learner needs a conversion outcome and its revenue.")
    converted = study.campaign.outcome != 0
    rows = study.rows.take(converted).pooled()
    ipc = stack(Regression(rows, z, IDENTITY).trees for z in targets[converted].T)
    profit = ipc * nuisance.conversion_chance(study)
    if nuisance.pays_anyway(study):  # the method takes profit to be 0 without a conversion
        return profit - nuisance.unconverted_cost(study, nuisance.expected_outcome(study)).uplift
    return profit
