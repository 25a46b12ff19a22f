"""Outcomes that should fall, and costs as campaigns really have them."""

import numpy as np
import pytest

from dbt_uplift.planning.goal import goal_problems
from tests.campaigns import SETTINGS, people, sales
from tests.invariants import assert_sound, warnings

pytestmark = pytest.mark.slow

QUICK = SETTINGS | {"baselines": []}


@pytest.mark.parametrize("name", ["churned", "isCancelled", "UNSUB_30d", "opt-out", "has_left"])
def test_a_harm_needs_a_goal(name):
    assert goal_problems(name, None) and not goal_problems(name, "increase")


@pytest.mark.parametrize("name", ["bought", "leftover_sold", "elapsed", "returned", "Y"])
def test_other_outcomes_do_not(name):
    assert not goal_problems(name, None)


def churn_of(frame, is_sent):
    return 0.4 + is_sent * np.where(frame.age < 40, -0.25, 0.1)


def test_a_call_goes_to_those_it_keeps_and_is_read_out_that_way(project):
    past, clients = people(5000), people(5000, seed=1, first_id=10_001)
    history = sales(past, 0.4, churn_of(past, 1) - 0.4).rename(columns={"bought": "churned"})
    settings = QUICK | {"history": project.save(history), "outcome": "churned", "revenue": 100}
    settings |= {"clients": project.save(clients, "clients.parquet"), "cost": 10}
    assert "uplift_goal" in project.refusal(**settings)
    settings |= {"goal": "decrease", "campaign": "calls", "holdout": 0.3}
    project.run(**settings)

    scores, young = project.scores(), clients.age < 38
    assert scores.uplift[young].mean() == pytest.approx(0.25, abs=0.04)
    assert scores.profit_uplift[young].mean() == pytest.approx(25 - 8.5, abs=4)
    assert scores.baseline.mean() == pytest.approx(0.4, abs=0.03)
    assert scores.segment[young].mode()[0] == "persuadable"
    assert scores.segment[clients.age > 42].mode()[0] == "sleeping dog"
    effect = project.row("from uplift_effects where target = 'outcome'")
    assert effect["control_mean"] == pytest.approx(history.churned[history.arm == "none"].mean())
    assert 'Aim: lower "churned".' in project.summary() and "conversions" not in project.summary()

    roles = project.frame("from uplift_assignments order by client_id")
    assert (clients.age[roles.is_sent] < 41).mean() > 0.95
    luck = np.random.default_rng(2).random(len(clients))
    leavers = clients.assign(churned=1)[luck < churn_of(clients, roles.is_sent)]
    results = project.save(leavers, "results.parquet")
    project.run(results=results, absent_as_zero=True, **settings)
    readout = project.row("from uplift_readout where target = 'outcome'")
    assert readout["low"] < 0.25 < readout["high"] and readout["low"] > 0.15
    assert_sound(project)


def test_a_number_can_be_lowered_too(project):
    history, rng = sales(people(3000), 0, 0), np.random.default_rng(0)
    history["complaints"] = rng.poisson(np.where(history.arm == "none", 2, 1.5))
    roles = {"outcome": "complaints", "goal": "decrease", "revenue": 4}
    project.run(history=project.save(history), **QUICK | roles)
    means = project.scores()[["uplift", "profit_uplift", "baseline"]].mean()
    assert means.tolist() == pytest.approx([0.5, 2, 2], rel=0.2)


def profit_interval(project):
    effect = project.row("from uplift_effects where target = 'profit'")
    return effect["low"], effect["high"]


def test_a_control_that_costs_money_is_not_taken_for_free(project):
    history = sales(people(8000), 0.4, 0.15)
    history["paid"] = history.bought * np.where(history.arm == "none", 4, 6)
    settings = QUICK | {"history": project.save(history), "revenue": 20}
    assert "Set uplift_cost_is" in project.refusal(cost="paid", **settings)

    for costs in ({"cost": "paid", "cost_is": "paid"}, {"cost": {"none": 4, "coupon": 6}}):
        project.run(**settings | costs)
        low, high = profit_interval(project)
        assert 0 < low < 0.55 * 14 - 0.4 * 16 < high
        assert low < project.scores().profit_uplift.mean() < high


@pytest.mark.parametrize("learner", ["auto", "ipc"])
def test_a_gift_is_paid_for_whoever_got_it(project, learner):
    history = sales(people(5000), 0.15, 0.1)
    history["paid"] = np.where(history.arm == "coupon", 8, np.nan)
    settings = QUICK | {"history": project.save(history), "revenue": 40, "cost": "paid"}
    assert "Set uplift_cost_is" in project.refusal(**settings)

    project.run(cost_is="paid", learner=learner, **settings)
    low, high = profit_interval(project)
    assert low < 4 - 8 < high < 0
    assert project.scores().profit_uplift.mean() == pytest.approx(-4, abs=1)
    assert project.scores().expected_cost.to_numpy() == pytest.approx(8, rel=1e-4)
    assert not project.rows("from uplift_audience")


def test_costs_with_a_minus_sign_are_refused_but_a_rare_refund_is_not(project):
    history = sales(people(3000), 0.15, 0.1)
    paid = 6 * history.bought * (history.arm == "coupon")
    settings = QUICK | {"revenue": "revenue", "cost": "paid"}
    history["revenue"] = (
        np.where(history.id == history.id[paid > 0].min(), 3000, 40) * history.bought
    )
    negative = project.save(history.assign(paid=-paid))
    assert "would count as income" in project.refusal(history=negative, **settings)

    refunds = history.assign(paid=paid * np.where(history.id % 20, 1, -1))
    project.run(history=project.save(refunds), **settings)
    assert "concentrated_revenue" in warnings(project)


def test_a_chance_with_the_offer_stays_within_0_and_1(project):
    past = people(4000)
    base = np.where(past.region == "north", 0.99, 0.1)
    project.run(history=project.save(sales(past, base, 0.4)), learner="dr", **QUICK)
    scores = project.scores()
    with_offer = scores.baseline + scores.uplift
    assert with_offer.between(0, 1 + 1e-12).all() and with_offer.max() > 0.999
