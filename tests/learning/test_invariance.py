"""What must not change a score."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from dbt_uplift.learning.storage import dumps
from tests.learning.campaigns import fit, rows_of, sample_of

N, D = 1_500, 4
quickly = settings(max_examples=2, deadline=None, derandomize=True, database=None)


def simulate(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(N, D)).astype(np.float32)
    arm = rng.random(N) < expit(x[:, 0] / 2)
    outcome = rng.random(N) < expit(x[:, 0] - 1 + arm * (x[:, 1] + (x[:, 2] > 0)))
    revenue = outcome * rng.lognormal(x[:, 3] / 2)
    x[:, 2] = x[:, 2] > 0
    x[rng.random(N) < 0.1, 3] = np.nan
    return x, arm, outcome, revenue, revenue * arm / 4


def assert_same(first, second):
    for name, values in vars(first).items():
        assert np.array_equal(values, getattr(second, name)), name


def test_a_rerun_stores_the_same_bytes():
    x, arm, *responses = simulate(0)
    runs = [fit(sample_of(x, arm), *responses, baselines=["t", "x", "ipc"])[1] for _ in range(2)]
    assert dumps(runs[0]) == dumps(runs[1])


@quickly
@given(seed=st.integers(0, 100), order=st.permutations(range(D)))
def test_the_order_of_columns_changes_nothing(seed, order):
    x, arm, *responses = simulate(seed)
    _, original = fit(sample_of(x, arm), *responses, baselines=["x"])
    _, permuted = fit(sample_of(x[:, order], arm), *responses, baselines=["x"])
    assert_same(original.model.score(x), permuted.model.score(x[:, order]))
    assert_same(original.heldout(x)["x"], permuted.heldout(x[:, order])["x"])


@quickly
@given(seed=st.integers(0, 100), rate=st.sampled_from([1e-4, 0.37, 100, 3e6]))
def test_scaling_money_scales_profit(seed, rate):
    x, arm, outcome, revenue, cost = simulate(seed)
    original = fit(sample_of(x, arm), outcome, revenue, cost)[1].model.score(x)
    scaled = fit(sample_of(x, arm), outcome, rate * revenue, rate * cost)[1].model.score(x)
    assert np.array_equal(original.uplift, scaled.uplift)
    for name in ("profit_uplift", "expected_cost", "ipc"):
        assert getattr(scaled, name) / rate == pytest.approx(getattr(original, name), abs=1e-6)


@quickly
@given(seed=st.integers(0, 100))
def test_held_out_rows_reach_only_the_final_model(seed):
    x, arm, *responses = simulate(seed)
    sample = sample_of(x, arm)
    other_x, _, *others = simulate(seed + 1)
    mixed = [np.where(sample.is_test, *pair) for pair in zip(others, responses, strict=True)]
    mixed[2] = mixed[1] * arm / 4
    mixed_x = np.where(sample.is_test[:, None], other_x, x)
    _, original = fit(sample, *responses)
    _, changed = fit(sample_of(mixed_x, arm), *mixed)
    assert_same(original.heldout(x)["auto"], changed.heldout(x)["auto"])
    assert np.array_equal(original.nuisance(*rows_of(sample)), changed.nuisance(*rows_of(sample)))
    assert not np.array_equal(original.model.score(x).baseline, changed.model.score(x).baseline)


@pytest.mark.parametrize("learner", ["auto", "x"])
def test_a_score_does_not_depend_on_its_batch_or_thread(learner):
    x, arm, *responses = simulate(1)
    model = fit(sample_of(x, arm), *responses, learner=learner)[1].model
    clients = np.random.default_rng(2).normal(size=(40_000, D)).astype(np.float32)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(model.score, np.split(clients, [0, 1, 2, 9, 1_000, 21_001])))
    for name, whole in vars(model.score(np.asfortranarray(clients))).items():
        if whole is not None:
            assert np.array_equal(whole, np.concatenate([getattr(part, name) for part in parts]))
