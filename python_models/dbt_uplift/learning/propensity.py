"""Each client's chance of being in each arm."""

import numpy as np
from threadpoolctl import threadpool_limits

from dbt_uplift.learning.binning import bin_features
from dbt_uplift.learning.data import Sample
from dbt_uplift.learning.fitted import CrossFit, PropensityFit, PropensityModel
from dbt_uplift.learning.formula import PERIOD, Constant, Formula, stack
from dbt_uplift.learning.links import LOGIT
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.rows import Rows, thin
from dbt_uplift.learning.sharing import in_parallel

MAX_ROWS = 60_000
N_FOLDS = 3
MIN_GAIN_Z = 1.0


@threadpool_limits.wrap(limits=1)  # so that scores do not depend on the number of cores
def fit_propensity(sample: Sample) -> PropensityFit:
    n_arms = int(sample.arm.max()) + 1
    training = sample.take(~sample.is_test)
    training = thin(training, training.arm, MAX_ROWS)
    features = bin_features(training)
    rows = Rows.of(training, features, n_arms)

    folds = [rows.take(rows.bucket % N_FOLDS != fold) for fold in range(N_FOLDS)]
    shares, models = [_shares(fold) for fold in folds], in_parallel(_fit, folds)
    if not _is_targeted(training, models, shares):
        overall = _shares(rows)
        return PropensityFit(PropensityModel(overall), _cross_fit(shares, overall))

    given_period = over_periods = _fit(rows)
    timeless = tuple(feature for feature in features if feature.column.index != PERIOD)
    if timeless != features:
        over_periods = _fit(Rows.of(training, timeless, n_arms))
    return PropensityFit(PropensityModel(over_periods), _cross_fit(models, given_period))


def _cross_fit(without_fold: list[Formula], for_test_rows: Formula) -> CrossFit:
    return CrossFit(tuple((formula,) for formula in without_fold), (for_test_rows,))


def _is_targeted(sample: Sample, models: list[Formula], shares: list[Formula]) -> bool:
    """Whether the models tell the arms of unseen rows better than the arms' shares do."""

    def log_likelihood(formulas: list[Formula]) -> np.ndarray:
        rows = sample.features, sample.period, sample.bucket, sample.is_test
        (chances,) = _cross_fit(formulas, formulas[0]).predict(*rows)
        return np.log(chances[np.arange(len(chances)), sample.arm] + 1e-6)

    gain = sample.weight * (log_likelihood(models) - log_likelihood(shares))
    return bool(gain.sum() > MIN_GAIN_Z * gain.std() * np.sqrt(len(gain)))


def _shares(rows: Rows) -> Formula:
    totals = np.bincount(rows.arm, rows.weight, rows.n_arms)
    return Constant(tuple((totals / totals.sum()).tolist()))


def _fit(rows: Rows) -> Formula:
    def chance_of(arm: int) -> Formula:
        return Regression(rows.pooled(), (rows.arm == arm).astype(np.float64), LOGIT).boosted_glm

    if rows.n_arms == 2:
        offer = chance_of(1)
        return stack([Constant((1.0,)) - offer, offer])
    chances = stack(map(chance_of, range(rows.n_arms)))
    return chances / chances.apply("total")
