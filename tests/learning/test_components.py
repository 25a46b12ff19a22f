"""The building blocks against independent references."""

from math import prod

import lightgbm
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from dbt_uplift.learning.binning import bin_features
from dbt_uplift.learning.boosting import PARAMETERS, to_forest, to_matrix
from dbt_uplift.learning.formula import MISSING, Column, predict
from dbt_uplift.learning.glm.shrinkage import solve
from dbt_uplift.learning.links import LOGIT
from dbt_uplift.learning.lookups import Lookup, SumOfProducts
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.rows import Rows, thin
from tests.learning.campaigns import rmse, sample_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def binned(sample):
    return Rows.of(sample, bin_features(sample), sample.arm.max() + 1)


def test_codes_agree_with_a_binary_search(rng):
    edges = (-1.0, 0.0, 0.25, 3.0)
    values = np.r_[rng.normal(size=40_000), edges, -np.inf, np.inf].astype(np.float32)
    assert np.array_equal(Column(0, edges).encode(values), 1 + np.digitize(values, edges))
    assert Column(0, edges).encode(np.array([np.nan])) == MISSING


@pytest.mark.parametrize("n_arms", [1, 2, 4])
def test_a_forest_predicts_what_lightgbm_does(rng, n_arms):
    x = np.column_stack([rng.normal(size=(5_000, 3)), rng.integers(0, 40, 5_000)])
    arm = rng.integers(0, n_arms, 5_000)
    response = np.sin(x[:, 0] * x[:, 1]) + arm * x[:, 2] + x[:, 3] % 3
    x[rng.random(5_000) < 0.2, 0] = np.nan
    sample = sample_of(x, arm, categorical=np.arange(4) == 3)
    rows = binned(sample)
    categorical = [i for i, feature in enumerate(rows.features) if feature.is_categorical]
    dataset = lightgbm.Dataset(to_matrix(rows), response, categorical_feature=categorical)
    booster = lightgbm.train(PARAMETERS, dataset, 60)
    (by_arm,) = predict([to_forest(booster, rows)], sample.features)
    assert by_arm[np.arange(5_000), arm] == pytest.approx(
        booster.predict(to_matrix(rows)), abs=1e-4
    )


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    n_edges=st.lists(st.sampled_from([1, 2, 9, 127, 251]), min_size=1, max_size=12),
    n_arms=st.integers(1, 4),
    n_products=st.integers(0, 30),
)
def test_grids_add_up_as_their_terms_do(n_edges, n_arms, n_products):
    rng = np.random.default_rng(n_edges)
    columns = [Column(i, tuple(np.linspace(0, 1, n + 2)[1:-1])) for i, n in enumerate(n_edges)]
    x = rng.random((500, len(columns)))
    x[rng.random(x.shape) < 0.1] = np.nan
    products = tuple(
        tuple(
            Lookup(column, rng.normal(size=(rng.choice([1, n_arms]), column.n_codes)))
            for column in rng.choice(columns, rng.integers(1, 4))
        )
        for _ in range(n_products)
    )
    expected = np.zeros((n_arms, 500)) + np.arange(n_arms)[:, None]
    for product in products:
        expected += prod(f.table[:, f.column.encode(x[:, f.column.index])] for f in product)
    (margin,) = predict([SumOfProducts(tuple(range(n_arms)), products)], x)
    np.testing.assert_allclose(margin.T, expected, atol=1e-12)


def test_the_solver_is_ridge_regression(rng):
    x, y, variances = rng.normal(size=(50, 4)), rng.normal(size=50), np.array([1e-9, 0.01, 1, 100])
    covariance = np.linalg.inv(x.T @ x + np.diag(1 / variances))
    posterior = solve(x.T @ x, x.T @ y, variances)
    assert posterior.coefficients == pytest.approx(covariance @ x.T @ y)
    assert posterior.freedom == pytest.approx(np.diag(covariance @ x.T @ x), abs=1e-9)


def test_the_glm_nearly_matches_a_logistic_regression_told_the_true_terms(rng):
    x = rng.normal(size=(20_000, 30))
    true_terms = np.column_stack([x[:, 0], x[:, 1] * x[:, 2], x[:, 1], x[:, 2]])
    truth = expit(true_terms @ [1, 0.5, 0.4, -0.4] - 1)
    outcome = (rng.random(20_000) < truth).astype(float)
    sample = sample_of(x, np.zeros(20_000))
    (ours,) = predict([Regression(binned(sample), outcome, LOGIT).glm], sample.features)
    told = LogisticRegression(alpha=1e-6).fit(true_terms, outcome).predict_proba(true_terms)[:, 1]
    assert rmse(ours[:, 0], told) < 0.01


def test_thinning_keeps_rare_strata_whole_and_every_stratums_weight(rng):
    stratum = rng.choice(3, 10_000, p=[0.8, 0.19, 0.01])
    sample = sample_of(rng.normal(size=(10_000, 1)), stratum, weight=1.0 + stratum)
    thinned = thin(sample, stratum, 1_000)
    assert 995 < len(thinned.arm) <= 1_000
    assert np.sum(thinned.arm == 2) == np.sum(stratum == 2)
    totals = np.bincount(stratum, sample.weight)
    assert np.bincount(thinned.arm, thinned.weight) == pytest.approx(totals)
