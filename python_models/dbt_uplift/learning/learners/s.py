"""The S-learner (Künzel, Sekhon, Bickel and Yu, 2019): one model, with the arm as a feature."""

from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Formula
from dbt_uplift.learning.nuisance import regression
from dbt_uplift.learning.study import Study


def fit(study: Study, target: Target) -> Formula:
    return regression(study, target).trees.uplift
