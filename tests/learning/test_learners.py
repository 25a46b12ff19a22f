"""The learners against known effects."""

import numpy as np
import pytest
from scipy.special import expit

from benchmarks import family, simulators
from benchmarks.demo import demo
from dbt_uplift.learning import training as training_module
from dbt_uplift.learning.learners import LEARNERS
from tests.learning.campaigns import doubly_robust, fit, fit_scenario, rmse, rows_of, sample_of


@pytest.fixture(scope="module")
def voucher():
    scenario = demo(seed=11)
    return scenario, *fit_scenario(scenario, baselines=LEARNERS)


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_beats_the_true_average_effect(voucher, learner):
    scenario, _, training, clients = voucher
    scores = training.heldout(clients)[learner]
    assert rmse(scores.uplift, scenario.uplift) < 0.6 * scenario.uplift.std()
    assert rmse(scores.profit_uplift, scenario.profit_uplift) < 0.9 * scenario.profit_uplift.std()


def test_auto_beats_every_other_learner(voucher):
    scenario, _, training, clients = voucher
    errors = {
        name: rmse(s.uplift, scenario.uplift) for name, s in training.heldout(clients).items()
    }
    assert min(errors, key=errors.get) == "auto"


def test_weights_sum_to_one_for_each_target(voucher):
    weights = voucher[2].weights
    for target in ("outcome", "profit"):
        assert sum(w for t, _, _, w in weights if t == target) == pytest.approx(1)


def test_ipc_is_profit_per_conversion_under_the_historys_assignment(voucher):
    _, _, training, clients = voucher
    scores = training.model.score(clients)
    chance = scores.baseline + scores.propensity[:, 1] * scores.uplift[:, 0]
    assert np.median(scores.profit_uplift[:, 0] / scores.ipc[:, 0] / chance) == pytest.approx(
        1, 0.03
    )


def test_a_budgeted_audience_earns_nearly_what_the_truth_would():
    scenario = demo(seed=12, n_history=100_000, order_values="pareto")
    _, training, clients = fit_scenario(scenario)
    scores = training.model.score(clients)
    profit, cost = scenario.profit_uplift[:, 0], scenario.expected_cost[:, 0]
    budget = 0.2 * cost.sum()

    def audience(profit, cost):
        ranked = np.argsort(-profit / cost)
        return ranked[(np.cumsum(cost[ranked]) <= budget) & (profit[ranked] > 0)]

    chosen = audience(scores.profit_uplift[:, 0], scores.expected_cost[:, 0])
    assert profit[chosen].sum() > 0.9 * profit[audience(profit, cost)].sum()
    assert scores.expected_cost[chosen].sum() == pytest.approx(cost[chosen].sum(), rel=0.1)


def test_a_faint_ranking_is_shrunk_and_not_thrown_away():
    scenario = family.drawn(3, 10_000)
    _, training, clients = fit_scenario(scenario)
    uplift = training.model.score(clients).uplift[:, 0]
    assert np.corrcoef(uplift, scenario.uplift[:, 0])[0, 1] > 0.5
    assert uplift.std() < 0.5 * scenario.uplift.std()


def test_a_useless_offer_sent_to_likely_buyers_scores_nearly_zero():
    campaign, training, clients = fit_scenario(demo(seed=13, has_effect=False))
    scores, robust = training.model.score(clients), doubly_robust(campaign, training)
    assert scores.uplift.std() < 0.002
    assert abs(scores.uplift.mean()) < 0.01
    assert abs(robust.mean()) < 1.96 * robust.std() / np.sqrt(len(robust))
    assert np.mean(scores.profit_uplift < 0) > 0.95


@pytest.mark.parametrize(
    "simulate",
    [
        simulators.steps,
        simulators.missing_values,
        simulators.large_category,
        simulators.skewed_spend,
        simulators.three_offers,
        simulators.nie_wager_d,
    ],
)
def test_auto_explains_most_of_the_variation_in_effects(simulate):
    scenario = simulate(14)
    _, training, clients = fit_scenario(scenario)
    assert rmse(training.model.score(clients).uplift, scenario.uplift) < 0.6 * scenario.uplift.std()


def test_thinning_a_large_history_leaves_rates_unbiased(monkeypatch):
    monkeypatch.setattr(training_module, "PILOT_ROWS", 6_000)
    monkeypatch.setattr(training_module, "FINAL_ROWS", 12_000)
    scenario = demo(seed=15, n_history=60_000)
    campaign, training, clients = fit_scenario(scenario)
    expected = training.nuisance(*rows_of(campaign))[0][np.arange(60_000), campaign.arm]
    assert expected.mean() == pytest.approx(campaign.outcome.mean(), rel=0.05)
    assert training.model.score(clients).uplift.mean() == pytest.approx(scenario.uplift.mean(), 0.1)


def test_periods_do_not_confound_and_scores_are_for_the_latest():
    rng, n = np.random.default_rng(16), 20_000
    x, period = rng.normal(size=(n, 2)), rng.integers(0, 3, n)
    arm = rng.random(n) < np.array([0.2, 0.5, 0.8])[period]
    outcome = rng.random(n) < expit(np.array([-3, -2, -0.5])[period] + 0.3 * x[:, 0])
    campaign, training = fit(sample_of(x, arm, period=period), outcome)
    scores = training.model.score(campaign.features)
    assert campaign.propensity[period == 2, 1].mean() == pytest.approx(0.8, abs=0.02)
    assert scores.propensity[:, 1] == pytest.approx(0.5, abs=0.03)
    assert np.abs(scores.uplift).mean() < 0.02
    assert scores.baseline.mean() == pytest.approx(outcome[period == 2].mean(), abs=0.03)


def test_each_offer_gets_its_own_kind_of_cost():
    rng, n = np.random.default_rng(17), 9_000
    x, arm, outcome = rng.normal(size=(n, 2)), rng.integers(0, 3, n), rng.random(n) < 0.4
    value = np.exp(3 + 0.5 * x[:, 0])
    revenue = outcome * value * rng.gamma(4, 0.25, n)
    cost = np.choose(arm, [0, 0.1 * revenue, 5.0 * outcome])
    campaign, training = fit(sample_of(x, arm), outcome, revenue, cost)
    expected_cost = training.model.score(campaign.features).expected_cost
    assert np.median(np.abs(expected_cost[:, 0] / (0.4 * 0.1 * value) - 1)) < 0.08
    assert expected_cost[:, 1] == pytest.approx(0.4 * 5, rel=0.08)
