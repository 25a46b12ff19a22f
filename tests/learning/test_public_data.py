"""Published results on public data, which is not part of the repository."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.scenarios import PUBLIC_DATA
from tests.learning.campaigns import doubly_robust, fit, rmse, rows_of, sample_of

pytestmark = pytest.mark.usefixtures("public_data")


def read(name, *not_features):
    table = pd.read_parquet(PUBLIC_DATA / f"{name}.parquet")
    return table, pd.get_dummies(table.drop(columns=list(not_features))).to_numpy(np.float32)


def test_voucher_errors_are_below_the_case_studys():
    table, x = read("voucher", "client_id", "T", "Y", "true_uplift", "split")
    is_test = (table["split"] == "test").to_numpy()
    _, training = fit(sample_of(x, table["T"], is_test=is_test), table["Y"], baselines=["t", "x"])
    scores, truth = training.heldout(x[is_test]), table["true_uplift"].to_numpy()[is_test]
    for learner, limit in {"auto": 0.0335, "t": 0.0797, "x": 0.0671}.items():
        assert rmse(scores[learner].uplift[:, 0], truth) <= limit
    ranked = truth[np.argsort(-scores["auto"].uplift[:, 0])]
    assert np.mean(ranked.cumsum() / ranked.sum()) >= 0.765


@pytest.mark.parametrize("learner", ["auto", "ipc"])
def test_the_ipc_tutorials_offer_loses_ten_on_each_conversion(learner):
    table, x = read("ipc_tutorial", "client_id", "T", "C", "revenue", "cost")
    money = table[["revenue", "cost"]].fillna(0).to_numpy().T
    scores = fit(sample_of(x, table["T"]), table["C"], *money, learner=learner)[1].model.score(x)
    assert np.mean(np.abs(scores.ipc + 10) < 1.5) > 0.95
    assert scores.profit_uplift.max() < 0


def test_insurance_has_helped_and_harmed_clients():
    table, x = read("insurance", "UNIQUE_ID", "TREATMENT", "PURCHASE", "split")
    is_test = (table["split"] == "test").to_numpy()
    campaign, training = fit(sample_of(x, table["TREATMENT"], is_test=is_test), table["PURCHASE"])
    uplift = training.heldout(x[is_test])["auto"].uplift[:, 0]
    observed = doubly_robust(campaign, training)[is_test, 0]
    assert observed[uplift > 0.03].mean() > 0.05
    assert observed[uplift < -0.03].mean() < -0.05


def test_lalondes_effect_on_the_treated_holds_the_experiments():
    table, x = read("lalonde", "treat", "re78")
    campaign, training = fit(sample_of(x, table["treat"]), table["re78"])
    treated, odds = campaign.arm, campaign.propensity[:, 1] / campaign.propensity[:, 0]
    surprise = campaign.outcome - training.nuisance(*rows_of(campaign))[0][:, 0]
    terms = (treated - (1 - treated) * odds) * surprise / treated.sum()
    margin = 1.96 * np.linalg.norm(terms - treated * terms.sum() / treated.sum())
    assert abs(terms.sum() - 1_794) < margin < 2_500
