"""Awkward campaigns give finite, sensible scores, and no warning."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from dbt_uplift.learning.fitted import PropensityModel
from dbt_uplift.learning.formula import Constant
from dbt_uplift.learning.learners import LEARNERS
from dbt_uplift.learning.storage import dumps
from dbt_uplift.learning.training import train
from tests.learning.campaigns import fit, rmse, rows_of, sample_of

# In other tests dbt-duckdb leaves event loops open, which may be collected during these.
pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def finite_scores(x, arm, outcome, revenue=None, cost=None):
    """Fit every learner that applies, check all outputs, and return auto's scores."""
    has_ipc = revenue is None or np.isin(outcome, (0, 1)).all()
    baselines = [name for name in LEARNERS if has_ipc or name != "ipc"]
    campaign, training = fit(sample_of(x, arm), outcome, revenue, cost, baselines=baselines)
    odd = np.repeat([[np.nan], [np.inf], [-np.inf], [3e38]], x.shape[1], axis=1)
    clients = np.vstack([x, odd]).astype(np.float32)
    outputs = list(training.nuisance(*rows_of(campaign)))
    for scores in (training.model.score(clients), *training.heldout(clients).values()):
        outputs += vars(scores).values()
    assert all(np.isfinite(values).all() for values in outputs if values is not None)
    assert dumps(training)
    return training.model.score(campaign.features)


@pytest.mark.parametrize("n_features", [0, 3])
def test_features_that_never_vary_give_the_difference_in_means(rng, n_features):
    x = np.tile([7.0, np.nan, np.inf][:n_features], (4_000, 1))
    arm = rng.random(4_000) < 0.5
    outcome = rng.random(4_000) < 0.2 + 0.2 * arm
    difference = outcome[arm].mean() - outcome[~arm].mean()
    assert finite_scores(x, arm, outcome).uplift == pytest.approx(difference, abs=0.005)


def test_a_feature_that_is_either_missing_or_one_value(rng):
    flagged, arm = rng.random((2, 4_000)) < 0.5
    outcome = rng.random(4_000) < 0.2 + 0.4 * arm * flagged
    scores = finite_scores(np.where(flagged, 1, np.nan)[:, None], arm, outcome)
    assert rmse(scores.uplift[:, 0], 0.4 * flagged) < 0.04


@pytest.mark.parametrize("seed", range(6))
def test_sixty_rows(seed):
    rng = np.random.default_rng(seed)
    arm, outcome = np.arange(60) % (2 + seed % 2), rng.random(60) < 0.3
    revenue = outcome * rng.lognormal(size=60)
    scores = finite_scores(rng.normal(size=(60, 8)), arm, outcome, revenue, revenue * arm / 9)
    assert np.abs(scores.uplift).mean() < 0.3


def test_an_arm_with_five_converters(rng):
    arm = np.arange(3_000) % 2
    outcome = np.where(arm, rng.random(3_000) < 0.05, np.arange(3_000) < 10)
    scores = finite_scores(rng.normal(size=(3_000, 6)), arm, outcome, 20.0 * outcome, 0.0 * arm)
    assert scores.uplift.mean() == pytest.approx(0.047, abs=0.015)
    assert not scores.expected_cost.any()
    assert scores.profit_uplift.mean() == pytest.approx(20 * scores.uplift.mean(), rel=0.1)


def test_an_offer_that_loses_money_on_everyone_with_refunds(rng):
    arm, outcome = rng.random((2, 4_000)) < 0.4
    revenue = outcome * rng.normal(3, 4, 4_000)
    scores = finite_scores(rng.normal(size=(4_000, 4)), arm, outcome, revenue, 10.0 * arm * outcome)
    assert scores.profit_uplift.max() < 0
    assert scores.ipc == pytest.approx(-10, abs=1.5)


def test_heavy_tailed_spend_that_is_nearly_always_zero(rng):
    n = 20_000
    arm = rng.random(n) < 0.5
    spend = (rng.random(n) < 0.007 + 0.007 * arm) * rng.lognormal(4, 1.2, n)
    scores = finite_scores(rng.normal(size=(n, 8)), arm, spend, 0.3 * spend, 0.05 * spend * arm)
    truth = 0.007 * np.exp(4 + 1.2**2 / 2)
    assert rmse(scores.uplift, truth) < truth


def test_an_outcome_without_noise_far_from_zero(rng):
    x, arm = rng.integers(0, 2, (2_000, 3)), rng.random(2_000) < 0.5
    scores = finite_scores(x, arm, -1e6 + x[:, 0] + 2 * arm * x[:, 1])
    assert rmse(scores.uplift[:, 0], 2 * x[:, 1]) < 0.05


def test_the_few_useful_features_are_found_among_many(rng):
    x, arm = rng.normal(size=(6_000, 400)), rng.random(6_000) < 0.5
    outcome = 2 * x[:, 17] + (arm - 0.5) * x[:, 333] + rng.normal(size=6_000)
    campaign, training = fit(sample_of(x, arm), outcome)
    assert rmse(training.model.score(campaign.features).uplift[:, 0], x[:, 333]) < 0.15


def test_twenty_offers_share_what_they_have_in_common(rng):
    x, arm = rng.normal(size=(10_000, 2)), rng.integers(0, 21, 10_000)
    outcome = rng.random(10_000) < expit(-1 + (arm > 0) * x[:, 0])
    campaign, training = fit(sample_of(x, arm), outcome)
    truth = expit(-1 + x[:, :1]) - expit(-1)
    assert rmse(training.model.score(campaign.features).uplift, truth) < 0.3 * truth.std()


@pytest.mark.parametrize("learner", ["auto", "r", "dr"])
def test_logged_propensities_of_zero(rng, learner):
    x = rng.normal(size=(6_000, 2))
    chance = np.where(x[:, 0] > 1, 0, 0.5)
    arm = rng.random(6_000) < chance
    campaign, _ = fit(sample_of(x, arm), x[:, 0] + arm + rng.normal(size=6_000), learner="t")
    logged = replace(campaign, propensity=np.column_stack([1 - chance, chance]))
    training = train(logged, PropensityModel(Constant((0.5, 0.5))), learner, [], lambda _: None)
    assert rmse(training.model.score(campaign.features).uplift[chance > 0], 1) < 0.15
