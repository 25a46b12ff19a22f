"""Figures are true of the list being scored, and nothing is sent without evidence."""

import numpy as np
import pandas as pd
import pytest

from dbt_uplift.learning.shift import has_shifted, shift_between
from dbt_uplift.targeting.proof import Proof
from tests.campaigns import SETTINGS, people, sales
from tests.invariants import assert_sound, warnings
from tests.project import Project

pytestmark = pytest.mark.slow

QUICK = SETTINGS | {"baselines": []}


def lift_of(frame):
    return 0.3 * (frame.age < 38)


@pytest.fixture(scope="module")
def for_the_young(tmp_path_factory):
    project, past = Project(tmp_path_factory.mktemp("young")), people(9000)
    project.run(
        history=project.save(sales(past, 0.1, lift_of(past))), revenue=30, send_cost=1, **QUICK
    )
    return project


@pytest.mark.parametrize("youngest", [36, 30])
def test_the_figures_are_those_of_the_eligible_clients(for_the_young, youngest):
    project, clients = for_the_young, people(5000, seed=1)
    clients["consent"] = clients.age >= youngest
    project.run(
        model="latest", clients=project.save(clients, "clients.parquet"), eligible="consent"
    )

    profit, eligible = 30 * lift_of(clients) - 1, clients.consent.sum()
    chosen = clients.id.isin(project.frame("from uplift_audience").client_id)
    policies = project.frame("from uplift_policies").set_index("policy")
    for policy, sent in {"model": chosen, "everybody": clients.consent}.items():
        assert policies.low[policy] < profit[sent].sum() / eligible < policies.high[policy]
    assert policies.high["model"] < profit.clip(0).mean(), "the history's own figure"
    assert policies.share_sent["model"] == pytest.approx(chosen.sum() / eligible, abs=0.05)
    most = project.row("from uplift_budget_curve order by spend desc limit 1")
    assert most["low"] < profit[chosen].sum() < most["high"]
    assert project.value("select has_drifted from uplift_drift where feature = 'age'")
    assert_sound(project)


@pytest.mark.parametrize(
    ("clients", "reason"),
    [
        (people(2000, seed=1).assign(age=14.0), "too few clients like this list's"),
        (people(20, seed=1).assign(age=30.0), "under 30 eligible"),
    ],
)
def test_a_list_that_the_history_does_not_cover_gets_no_figure(for_the_young, clients, reason):
    project = for_the_young
    project.run(model="latest", clients=project.save(clients, "clients.parquet"))
    policy = project.row("from uplift_policies where policy = 'model'")
    assert policy["estimate"] is policy["low"] is None and reason in policy["reason"]
    assert not project.rows("from uplift_budget_curve where estimate is not null")
    assert "Untested:" in project.summary() and reason in project.summary()
    assert "tested on past clients" not in project.summary()


def test_weights_recover_a_known_shift_and_chance_gets_none():
    past, alike, listed = np.random.default_rng(0).normal(size=(3, 8000, 3)).astype(np.float32)
    listed[:, 0] += 0.6
    even = np.ones(8000)
    assert has_shifted(past, even, listed) and not has_shifted(past, even, alike[:500])
    shift = shift_between(past, even, listed, np.zeros(3, bool))
    assert np.corrcoef(shift.weights, np.exp(0.6 * past[:, 0]))[0, 1] > 0.97
    assert np.average(past, axis=0, weights=shift.weights) == pytest.approx([0.6, 0, 0], abs=0.06)


def test_offers_tested_in_different_months_are_compared_on_the_same_rows(project):
    months = [
        sales(people(6000, seed), 0.1, 0.1, seed).replace("coupon", offer).assign(month=seed)
        for seed, offer in enumerate(["coupon", "gift"])
    ]
    history = project.save(pd.concat(months))
    project.run(history=history, period="month", revenue=20, send_cost=0.1, **QUICK)

    policies = project.frame("from uplift_policies").set_index("policy")
    for policy in ("model", "everybody"):
        assert policies.low[policy] < 20 * 0.1 - 0.1 < policies.high[policy]
    assert policies.over_everybody_low["model"] <= 0 <= policies.over_everybody_high["model"]
    assert "Does targeting add anything? Yes" not in project.summary()


def test_clients_beyond_the_history_in_a_driver_are_unsupported_or_refused(project):
    def joined(frame, today):
        days = frame.id * 7919 % 365
        return frame.assign(joined=pd.Timestamp(today) - pd.to_timedelta(days, "D")), days

    past, days = joined(people(6000), "2026-01-01")
    settings = QUICK | {"features": ["age", "joined"]}
    project.run(history=project.save(sales(past, 0.1, 0.3 * (days < 120))), **settings)
    before = project.scores()

    a_year_on = project.save(joined(people(2000), "2027-01-01")[0], "clients.parquet")
    assert '"joined" drives the scores' in project.refusal(model="latest", clients=a_year_on)
    assert project.scores().equals(before)

    clients = joined(people(2000), "2026-06-01")[0]
    clients["age"] += 1000 * (clients.id % 2)  # it drives nothing
    project.run(model="latest", clients=project.save(clients, "clients.parquet"))
    assert (project.scores().supported == (clients.joined <= "2026-04-02")).all()
    assert "partly_outside_range" in warnings(project)


def test_a_useless_offer_is_held_back_and_its_noise_is_no_finding(project):
    history = sales(people(4000), 0.15, 0, seed=1)
    history["spend"] = np.exp(history.age / 10) * history.bought
    settings = QUICK | {"history": project.save(history), "revenue": "spend"}
    project.run(**settings)

    assert project.scores().profit_uplift.max() > 0 and not project.rows("from uplift_audience")
    assert project.value("select share_sent from uplift_policies where policy = 'model'") == 0
    assert "Send nothing yet." in project.summary() and "A test on about" in project.summary()
    assert "“bought”. Send nothing yet.</title>" in (project.output / "report.html").read_text()
    assert set(project.frame("from uplift_drivers").direction) == {"none"}
    project.retarget(confidence=0, **settings)
    assert project.rows("from uplift_audience")


def test_the_gate_is_one_sided_and_sizes_a_test_by_the_textbook():
    proof = Proof(estimate=1.3, standard_error=1, spread=10, promised=0.5)
    assert [proof.falls_short_of(level) for level in (0, 0.9, 0.95)] == [False, False, True]
    assert proof.clients_to_settle(0.95) == pytest.approx((1.645 + 0.842) ** 2 * 400, rel=0.02)


def test_no_row_is_judged_by_a_model_that_saw_its_outcome(project):
    def predictions(history):
        project.run(history=project.save(history), **QUICK)
        return project.frame(
            "select fold, if_offer, if_control, scores[1] as score from uplift_predictions"
            " order by row_key"
        )

    past = people(3000)
    history = sales(past, 0.2, lift_of(past))
    before = predictions(history)
    fold = project.frame("from uplift_history order by client_id").fold
    after = predictions(
        history.assign(bought=np.where(fold == 2, 1 - history.bought, history.bought))
    )
    is_same = (before == after).all(axis=1)
    assert (is_same == (before.fold == 2)).all()
