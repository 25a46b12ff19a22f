"""Each client's chance of being in each arm."""

import numpy as np

from dbt_uplift.learning.binning import bin_features
from dbt_uplift.learning.data import Sample
from dbt_uplift.learning.fitted import CrossFit, PropensityFit, PropensityModel
from dbt_uplift.learning.formula import PERIOD, Constant, Formula, stack
from dbt_uplift.learning.links import LOGIT
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.rows import Rows, thin

MAX_ROWS = 60_000
N_FOLDS = 3


def fit_propensity(sample: Sample) -> PropensityFit:
    n_arms = int(sample.arm.max()) + 1
    training = sample.take(~sample.is_test)
    training = thin(training, training.arm, MAX_ROWS)
    features = bin_features(training)
    rows = Rows.of(training, features, n_arms)

    folds = tuple((_fit(rows.take(rows.bucket % N_FOLDS != fold)),) for fold in range(N_FOLDS))
    given_period = over_periods = _fit(rows)
    timeless = tuple(feature for feature in features if feature.column.index != PERIOD)
    if timeless != features:
        over_periods = _fit(Rows.of(training, timeless, n_arms))
    return PropensityFit(PropensityModel(over_periods), CrossFit(folds, (given_period,)))


def _fit(rows: Rows) -> Formula:
    def chance_of(arm: int) -> Formula:
        return Regression(rows.pooled(), (rows.arm == arm).astype(np.float64), LOGIT).boosted_glm

    if rows.n_arms == 2:
        offer = chance_of(1)
        return stack([Constant((1.0,)) - offer, offer])
    chances = stack(map(chance_of, range(rows.n_arms)))
    return chances / chances.apply("total")
