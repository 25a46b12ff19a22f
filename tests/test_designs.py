"""Campaigns that were assigned by group, sampled, copied or leaked into."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from tests import reference
from tests.campaigns import SETTINGS, people, sales
from tests.invariants import assert_sound
from tests.project import Project
from tests.reference import error_of, mean_error

pytestmark = pytest.mark.slow

QUICK = SETTINGS | {"baselines": []}
RATES = np.random.default_rng(5).uniform(0.1, 0.4, 20)


def in_stores(rows, seed):
    return people(rows, seed).assign(store=lambda frame: "s" + (frame.id % 20).astype(str))


def buy(frame, is_sent, seed):
    luck = np.random.default_rng([seed, 3]).random(len(frame))
    return frame.assign(bought=(luck < RATES[frame.id % 20] + 0.25 * is_sent).astype(int))


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    project, past = Project(tmp_path_factory.mktemp("stores")), in_stores(6000, 0)
    is_sent = past.id % 2 == 0
    project.history = buy(past, is_sent, 0).assign(arm=np.where(is_sent, "coupon", "none"))
    project.settings = QUICK | {"history": project.save(project.history)}
    project.settings["clients"] = project.save(in_stores(4000, 1), "clients.parquet")
    project.run(cluster="store", campaign="spring", holdout=0.25, **project.settings)
    return project


def test_arms_assigned_by_store_are_refused_until_it_is_named_or_allowed(stores, project):
    assert 'assigned by "store"' in project.refusal(**stores.settings)
    assert 'assigned by "store"' in project.refusal(exclude=["store"], **stores.settings)
    project.dbt("run", "--select", "+uplift_plan", allow=["store"], **stores.settings)

    alike = sales(stores.history, 0.2, 0).assign(arm=stores.history.arm)
    project.dbt("run", "--select", "+uplift_plan", **QUICK | {"history": project.save(alike)})
    few = project.save(stores.history.query("id % 20 < 6"))
    assert "has 3 clusters" in project.refusal(history=few, cluster="store", **QUICK)


def test_intervals_and_folds_go_by_cluster(stores):
    rows = stores.frame("from uplift_dr_scores")
    assert (rows.groupby("unit_key").fold.nunique() == 1).all()
    assert rows.groupby(["fold", "treated"]).unit_key.nunique().between(2, 3).all()

    effect, means = (
        stores.row("from uplift_effects"),
        stores.history.groupby(["arm", "store"]).bought.mean(),
    )
    half_width = (effect["high"] - effect["low"]) / 2
    by_sandwich = stats.t.ppf(0.975, 18) * mean_error(rows.g, clusters=rows.unit_key)
    assert half_width == pytest.approx(by_sandwich, rel=1e-3)
    low, high = stats.ttest_ind(means["coupon"], means["none"]).confidence_interval()
    assert half_width == pytest.approx((high - low) / 2, rel=0.25)
    assert effect["low"] < 0.25 < effect["high"]
    assert error_of(stores.row("from uplift_policies where policy = 'model'")) > error_of(effect)


def test_whole_clusters_are_held_out_and_read_out(stores):
    clients, roles = (
        in_stores(4000, 1),
        stores.frame("from uplift_assignments order by client_id::int"),
    )
    assert (roles.groupby(clients.store).role.nunique() == 1).all()
    assert clients.store[roles.role == "holdout"].nunique() == 5
    detectable = stores.value("select detectable from uplift_power")

    results = buy(clients, roles.is_sent, 1)
    stores.run(cluster="store", results=stores.save(results, "results.parquet"), **stores.settings)
    sides = [results[roles.is_sent == side] for side in (True, False)]
    error = np.hypot(*(mean_error(side.bought, clusters=side.store) for side in sides))
    readout = stores.row("from uplift_readout")
    assert readout["high"] - readout["realised"] == pytest.approx(
        stats.t.ppf(0.975, 4) * error, rel=2e-3
    )
    assert detectable == pytest.approx(2.8 * error_of(readout), rel=0.5)
    assert stores.value("select count(distinct unit_key) from uplift_history") == 20
    assert_sound(stores)


def test_weights_undo_a_sampling_of_non_buyers(project):
    past = people(60_000)
    history = sales(past, 0.03, 0.04 * (past.region == "north"))
    history = history.assign(sample_weight=10 - 9 * history.bought).query(
        "bought == 1 or id % 10 == 0"
    )
    settings = QUICK | {"history": project.save(history), "revenue": 20, "send_cost": 0.5}
    settings["clients"] = project.save(people(3000, seed=1), "clients.parquet")
    assert "Name it in uplift_weight" in project.refusal(**settings)
    project.run(weight="sample_weight", **settings)

    rows = project.frame("from uplift_dr_scores where target = 'outcome'")
    weights, effect = rows.row_weight, project.row("from uplift_effects where target = 'outcome'")
    assert effect["estimate"] == pytest.approx(np.average(rows.g, weights=weights))
    assert error_of(effect) == pytest.approx(mean_error(rows.g, weights))
    assert effect["low"] < 0.02 < effect["high"] and effect["control_mean"] < 0.035
    assert project.scores().baseline.mean() == pytest.approx(0.03, abs=0.004)

    def as_if_whole(statistic):
        return lambda weights, *columns: statistic(
            *(np.repeat(c, weights.astype(int)) for c in columns)
        )

    columns = rows[["row_weight", "fold", "gain", "g"]].to_numpy().T
    ranking = project.row("from uplift_leaderboard where target = 'outcome'")
    qini, half = (
        as_if_whole(reference.QINI),
        as_if_whole(reference.over_folds(lambda *c: reference.gain(*c, 0.3))),
    )
    assert ranking["qini"] == pytest.approx(qini(*columns))
    error = reference.bootstrap_error(qini, *columns, draws=200)
    assert error_of(ranking, "qini_") == pytest.approx(1.25 * error, rel=0.15)
    point = project.row(
        "from uplift_curves where target = 'outcome' and learner = 'auto' and share = 0.3"
    )
    assert point["gain"] == pytest.approx(half(*columns), rel=0.01)
    error = reference.bootstrap_error(half, *columns, draws=200)
    assert error_of(point) == pytest.approx(1.25 * error, rel=0.15)
    policies = project.frame("from uplift_policies").set_index("policy")
    for policy, truth in {"everybody": 0.4 - 0.5, "model": 0.5 * (0.8 - 0.5)}.items():
        assert policies.low[policy] < truth < policies.high[policy]
    assert_sound(project)


@pytest.mark.parametrize("copied", ["arm == 'none'", "bought == 1", "bought >= 0"])
def test_copied_rows_are_refused(project, copied):
    history = sales(people(3000), 0.2, 0.03).drop(columns="id")
    copies = history.query(copied).sample(3000, replace=True, random_state=0)
    history = project.save(pd.concat([history, copies]))
    assert "look copied" in project.refusal(history=history, **QUICK | {"id": None})


def test_real_twins_are_not_taken_for_copies(project):
    past = people(20_000).assign(age=lambda frame: frame.age // 10)
    history = project.save(sales(past, expit(-6 + 1.2 * past.visits), 0.02).drop(columns="id"))
    project.dbt("run", "--select", "+uplift_plan", history=history, **QUICK | {"id": None})


def test_features_from_after_sending_are_refused_and_honest_ones_are_not(project):
    rng, size = np.random.default_rng(0), 12_000
    intent = rng.normal(size=size)
    history = sales(people(size), 0.9 * expit(-4 + 3 * intent), 0.08)
    is_sent, bought = history.arm == "coupon", history.bought == 1
    since = np.where(bought, rng.integers(10, 24, size), rng.integers(24, 400, size))
    history = history.assign(
        intent=intent,
        steps=intent.round(),
        clicked=is_sent & (rng.random(size) < 0.03),
        minutes_to_open=np.where(is_sent & (rng.random(size) < 0.7), rng.random(size), np.nan),
        recency=np.where(rng.random(size) < 0.2, rng.integers(0, 10, size), since),
        later_visits=rng.poisson(3 + 0.6 * is_sent),
    )
    message = project.refusal(
        history=project.save(history), propensity=0.5, **QUICK | {"features": "all"}
    )
    refused = project.frame("from uplift_checks where status = 'fail'").subject
    assert set(refused) == {"clicked", "minutes_to_open", "recency", "later_visits"}
    assert "every client converted where it is from 10 to 23" in message
