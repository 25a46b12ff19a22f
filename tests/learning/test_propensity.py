import numpy as np
import pytest
from scipy.special import expit, softmax

from dbt_uplift.learning.propensity import fit_propensity
from dbt_uplift.learning.training import train
from tests.learning.campaigns import campaign_of, rmse, rows_of, sample_of

N = 12_000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("share", [0.04, 0.5, 0.96])
def test_a_randomised_campaign_comes_out_nearly_constant(rng, share):
    sample = sample_of(rng.normal(size=(N, 15)), rng.random(N) < share)
    relative = fit_propensity(sample).cross_fitted(*rows_of(sample)) / [1 - share, share]
    assert relative.std(axis=0).max() < 0.1
    assert relative.min() > 0.5


def test_segments_that_always_or_never_got_the_offer_lose_the_other_arm(rng):
    x = rng.random((N, 6))
    always, never = x[:, 0] > 0.9, (x[:, 0] < 0.5) & (x[:, 1] < 0.2)
    arm = always | (~never & (rng.random(N) < 0.3))
    relative = fit_propensity(sample_of(x, arm)).model.predict(x) / [1 - arm.mean(), arm.mean()]
    assert np.mean(relative[always, 0] < 0.05) > 0.9
    assert np.mean(relative[never, 1] < 0.05) > 0.9
    assert np.mean(relative[~always & ~never].min(axis=1) < 0.05) < 0.01


def test_several_offers_get_their_true_chances(rng):
    x = rng.normal(size=(N, 5))
    truth = softmax(0.5 * x[:, :3], axis=1)
    sample = sample_of(x, (rng.random((N, 1)) > truth.cumsum(axis=1)).sum(axis=1))
    propensity = fit_propensity(sample).cross_fitted(*rows_of(sample))
    assert propensity.sum(axis=1) == pytest.approx(1)
    assert rmse(propensity, truth) < 0.025


def test_a_rows_own_arm_never_reaches_its_propensity(rng):
    x = rng.normal(size=(3_000, 3))
    sample = sample_of(x, rng.random(3_000) < 0.3 + 0.4 * (x[:, 0] > 0))
    changed = (sample.bucket == 7) & ~sample.is_test
    before = fit_propensity(sample).cross_fitted(*rows_of(sample))
    after = fit_propensity(sample_of(x, sample.arm ^ changed)).cross_fitted(*rows_of(sample))
    assert np.array_equal(before[changed], after[changed])
    assert not np.array_equal(before, after)


def test_a_logged_propensity_keeps_auto_right_though_no_feature_holds_what_drove_it():
    rng = np.random.default_rng(0)
    x, hidden = rng.normal(size=(8000, 4)), rng.normal(size=8000)
    chance = expit(hidden).clip(0.05, 0.95)
    sample = sample_of(x, rng.random(8000) < chance)
    bought = rng.random(8000) < expit(-1.5 + 0.5 * x[:, 0] + hidden)
    campaign = campaign_of(sample, 1.0 * bought, np.column_stack([1 - chance, chance]))
    training = train(campaign, fit_propensity(sample).model, "auto", ["t"], lambda _: None)
    assert np.abs(training.model.score(sample.features).uplift).mean() < 0.02
    assert training.heldout(sample.features)["t"].uplift.mean() > 0.1
