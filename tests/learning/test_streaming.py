"""Learning from more rows than the sample holds."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.neural_network import MLPRegressor

from dbt_uplift.learning import training as training_module
from dbt_uplift.learning.binning import bin_features
from dbt_uplift.learning.fitted import Model, PropensityModel
from dbt_uplift.learning.formula import Column, Constant, predict
from dbt_uplift.learning.links import IDENTITY
from dbt_uplift.learning.lookups import Lookup
from dbt_uplift.learning.network import Network
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.rows import Rows
from dbt_uplift.learning.storage import dumps, features_read, loads
from dbt_uplift.learning.streaming import glm
from dbt_uplift.learning.streaming.spool import Spool
from dbt_uplift.learning.training import train
from tests.learning.campaigns import campaign_of, rmse, sample_of

# In other tests dbt-duckdb leaves event loops open, which may be collected during these.
pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def test_a_network_predicts_what_scikit_learn_does():
    rng = np.random.default_rng(0)
    codes, tables = rng.integers(1, 5, (3_000, 2)), rng.normal(size=(2, 2, 5))
    inputs = np.vstack([*(tables[i][:, codes[:, i]] for i in range(2)), np.ones(3_000)]).T
    fitted = MLPRegressor(hidden_layer_sizes=(7, 3), random_state=0)
    fitted.partial_fit(inputs, inputs[:, 0] * inputs[:, 3])
    lookups = tuple(Lookup(Column(i, (1.5, 2.5, 3.5)), tables[i]) for i in range(2))
    network = Network(lookups, (Constant((1.0,)),), tuple(fitted.coefs_), tuple(fitted.intercepts_))
    (ours,) = predict([loads(dumps(network), Network)], codes)
    assert ours[:, 0] == pytest.approx(fitted.predict(inputs))


def test_the_streamed_glm_is_nearly_the_one_that_holds_all_rows(tmp_path):
    rng, n = np.random.default_rng(1), 300_000
    x = rng.lognormal(size=(n, 5))
    truth = 0.2 * (x[:, 0] > 1) * (x[:, 1] < 2) + 0.05 * np.log(x[:, 2])
    response, sample = truth + rng.normal(size=n), sample_of(x, np.zeros(n))
    rows = Rows.of(sample, bin_features(sample), 1)
    spool = Spool(tmp_path / "rows", rows.features)
    for part in np.split(np.arange(n), 30):
        spool.append(rows.codes[:, part], 0 * truth[part], response[part], rows.weight[part])
    formulas = [spool.in_units(glm.fit(spool)), Regression(rows, response, IDENTITY).glm]
    streamed, in_memory = (rmse(each[:, 0], truth) for each in predict(formulas, x))
    assert streamed < 1.3 * in_memory < 0.25 * truth.std()


def trained(campaign, monkeypatch, streams=True):
    monkeypatch.setattr(training_module, "PILOT_ROWS", 8_000)
    monkeypatch.setattr(training_module, "FINAL_ROWS", 15_000)
    position = np.arange(len(campaign.arm))
    chunks = (campaign.take(position // 40_000 == i) for i in range(1 + position[-1] // 40_000))
    chances = PropensityModel(Constant(tuple(campaign.propensity[0])))
    return train(campaign, chances, "auto", [], lambda _: None, history=chunks if streams else None)


def test_every_row_counts_for_uplift_and_for_profit(monkeypatch):
    rng, n = np.random.default_rng(2), 400_000
    x, arm = rng.normal(size=(n, 5)), rng.choice(3, n, p=[0.4, 0.3, 0.3])
    effects = 0.1 * np.column_stack([np.sin(x[:, 1:4].sum(axis=1)), (x[:, 0] > 0) * (x[:, 4] > 0)])
    chance = 0.15 + 0.5 * expit(x[:, 0]) + np.choose(arm, [0, *effects.T])
    outcome = 1.0 * (rng.random(n) < chance)
    x[rng.random(n) < 0.05, 4] = np.nan
    campaign = campaign_of(sample_of(x, arm), outcome, [0.4, 0.3, 0.3], 30 * outcome, 0 * outcome)
    whole, sample = (trained(campaign, monkeypatch, streams) for streams in (True, False))

    clients, truth = campaign.features[:20_000], effects[:20_000]
    scores, sampled = whole.model.score(clients), sample.model.score(clients)
    assert rmse(scores.uplift, truth) < 0.6 * rmse(sampled.uplift, truth)
    assert rmse(scores.profit_uplift, 30 * truth) < 0.6 * rmse(sampled.profit_uplift, 30 * truth)
    weights = {row[2]: row[3] for row in whole.weights if row[:2] == ("outcome", 1)}
    assert sum(weights.values()) == pytest.approx(1)
    assert weights["network"] > 0.1

    text = dumps(whole.model)
    read = features_read(text)
    stored = loads(text, Model, read).score(clients[7:9_000, read])
    assert stored.uplift == pytest.approx(scores.uplift[7:9_000], abs=1e-12)


def test_a_tiny_offer_weights_and_a_numeric_outcome_far_from_zero(monkeypatch):
    rng, n = np.random.default_rng(3), 90_000
    x, arm = rng.normal(size=(n, 2)), rng.choice(3, n, p=[0.05, 0.945, 0.005])
    outcome = 1e5 + 50 * (x[:, 0] + (arm == 1) * x[:, 1] + 2 * (arm == 2) + rng.normal(size=n))
    campaign = campaign_of(sample_of(x, arm), outcome, [0.05, 0.945, 0.005])
    weighted = replace(campaign, weight=np.where(x[:, 0] > 0, 20.0, 1))
    uplift = trained(weighted, monkeypatch).model.score(campaign.features).uplift / 50
    assert rmse(uplift[:, 0], x[:, 1]) < 0.15
    assert rmse(uplift[:, 1], 2) < 0.4


def test_no_effect_stays_near_none(monkeypatch):
    rng, n = np.random.default_rng(4), 200_000
    x, arm = rng.lognormal(size=(n, 6)), rng.integers(0, 2, n)
    outcome = 1.0 * (rng.random(n) < expit(np.log(x[:, 0]) - 2))
    campaign = campaign_of(sample_of(x, arm), outcome, [0.5, 0.5])
    assert rmse(trained(campaign, monkeypatch).model.score(campaign.features).uplift, 0) < 0.005
