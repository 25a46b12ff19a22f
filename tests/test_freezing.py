"""A campaign goes to the clients who were scored, who still may be sent it, and to no others."""

import csv
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dbt_uplift.engine import DuckDB
from dbt_uplift.targeting.exploration import affordable_exploration
from dbt_uplift.targeting.limits import limits_of
from tests.campaigns import MONEY, SETTINGS, campaign, people
from tests.project import Project

pytestmark = pytest.mark.slow

TARGETING = ("--select", "tag:uplift_targeting")
HARMLESS = ["+44 7700 910001", "-N139x", "+44 (0)20 7946", "@anna", "=5", "007", "a=SUM(1)"]
DANGEROUS = ["=HYPERLINK(1)", "@SUM (A1)", "-2+cmd|' /C calc'!A0", "+[book]x", "\t=1+ÄÖ(2)"]
ODD_IDS = HARMLESS + DANGEROUS
CLIENTS = people(4000, seed=1).assign(id=lambda frame: "c " + frame.id.astype(str), consent=True)
CLIENTS.loc[: len(ODD_IDS) - 1, ["id", "age", "visits", "region"]] = [
    [odd_id, 25, 3, "north"] for odd_id in ODD_IDS
]


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("scored"))
    project.settings = SETTINGS | MONEY | {"eligible": "consent", "baselines": [], "send_cost": 0.1}
    project.settings["history"] = project.save(campaign(6000))
    project.settings["clients"] = project.save(CLIENTS, "clients.parquet")
    project.run(**project.settings)
    return project


@pytest.fixture
def later(scored, project):
    shutil.copy(scored.warehouse, project.warehouse)
    project.settings = scored.settings
    return project


def listed(project, name="spring"):
    with (project.output / f"send_{name}.csv").open(newline="") as file:
        return {row["client_id"] for row in csv.DictReader(file)}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_freezing_is_refused_once_the_file_has_changed(later, suffix):
    path = later.folder / f"clients.{suffix}"
    settings = later.settings | {"clients": path, "model": "latest"}
    getattr(CLIENTS, f"to_{suffix}")(path, index=False)
    later.run(**settings)

    getattr(CLIENTS.assign(consent=CLIENTS.index % 2 == 0), f"to_{suffix}")(path, index=False)
    assert "have changed" in later.refusal(*TARGETING, campaign="spring", **settings)
    assert not later.rows("from uplift_assignments")
    getattr(CLIENTS, f"to_{suffix}")(path, index=False)
    later.retarget(campaign="spring", **settings)
    assert later.value("select count(*) from uplift_assignments") == len(CLIENTS)


def test_a_lone_model_cannot_freeze_past_the_checks(later):
    message = later.refusal("--select", "uplift_assignments", campaign="spring", **later.settings)
    assert "tag:uplift_targeting" in message


def test_the_list_leaves_out_those_who_are_no_longer_eligible(later):
    later.retarget(campaign="spring", **later.settings)
    frozen = later.frame("from uplift_assignments order by all")
    now = CLIENTS.assign(consent=CLIENTS.index % 3 > 0).head(3500)
    clients = later.save(now, "clients.parquet")
    later.run(campaign="spring", model="latest", **later.settings | {"clients": clients})

    sent = set(frozen.client_id[frozen.is_sent])
    remaining = sent & set(now.id[now.consent])
    assert set(later.frame("from uplift_send_list").client_id) == remaining
    assert listed(later) - {f"'{cell}" for cell in DANGEROUS} == remaining - set(DANGEROUS)
    assert f"leaves out {len(sent - remaining):,} clients" in later.summary()
    assert later.frame("from uplift_assignments order by all").equals(frozen)


def test_a_row_number_is_not_taken_for_the_same_client_in_another_file(project):
    history, clients = campaign().drop(columns="id"), people(500, seed=1).drop(columns="id")
    settings = SETTINGS | {"id": None, "history": project.save(history), "campaign": "spring"}
    project.run(clients=project.save(clients, "clients.parquet"), baselines=[], **settings)
    before = listed(project)
    shifted = clients.drop(index=100)
    project.run(clients=project.save(shifted, "clients.parquet"), model="latest", **settings)
    assert listed(project) == {number for number in before if int(number) <= 100} != before


def test_ids_reach_the_list_as_given_unless_a_spreadsheet_could_run_them(later):
    later.retarget(campaign="spring", holdout=0, **later.settings)
    assert set(later.frame("from uplift_send_list").client_id) >= set(ODD_IDS)
    assert listed(later) >= {*HARMLESS, *(f"'{cell}" for cell in DANGEROUS)}
    assert f"{len(DANGEROUS)} cells that a spreadsheet could run" in later.summary()


@pytest.mark.parametrize("caps", [{"budget": 300}, {"max_clients": 400, "budget": 1e6}])
def test_exploration_takes_at_most_its_share_and_shows_its_cost(later, caps):
    later.retarget(explore=0.1, **later.settings | caps)
    assert "Exploration would send a random offer" in later.summary()
    later.retarget(explore=0.1, campaign="spring", **later.settings | caps)

    rows = later.frame("from uplift_assignments where role <> 'none'")
    explored = rows[rows.role == "explore"]
    used, cap = (
        (len, 400) if "max_clients" in caps else (lambda part: part.expected_cost.sum(), 300)
    )
    assert 0.06 * cap < used(explored) <= 0.1 * cap
    assert 0.95 * cap < used(rows) <= cap
    spend = explored.expected_cost.sum()
    assert f"to {len(explored)} clients, at an expected spend of {spend:.1f}" in later.summary()


def exploration_of(draws, costs, explore, budget, max_clients=None):
    """The rate, and what it spends and sends."""
    rows = pd.DataFrame({"explore_draw": draws, "expected_cost": costs, "position": 1})
    brief = {"explore": explore, "offers": [[1, "a"]], "is_first_test": False, "stock": {}}
    brief |= {"budgets": {"": budget}, "max_clients": 1e9 if max_clients is None else max_clients}
    with duckdb.connect() as connection:
        connection.register(
            "given", rows.assign(budget_group="", is_reached=True, may_get_offer=True)
        )
        found = affordable_exploration(DuckDB(connection), "given", brief, limits_of(brief))
    return SimpleNamespace(rate=found.rates[0][1], spend=found.used[0], clients=found.used[1])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.floats(0, 500), st.integers(0, 300), st.floats(0.01, 0.9))
def test_those_drawn_below_the_rate_fit_exploration_s_share(seed, budget, max_clients, share):
    draws, costs = np.random.default_rng(seed).random((2, 400))
    found = exploration_of(draws, costs, budget=budget, max_clients=max_clients, explore=share)
    taken = draws < found.rate
    assert found.rate <= share and found.clients == taken.sum() <= share * max_clients
    assert found.spend == pytest.approx(costs[taken].sum()) and found.spend <= share * budget


def test_the_capped_rate_weighs_explored_clients_without_bias():
    """Weighted by one over the rate, the clients and their costs add up to the whole list's."""
    costs, totals = np.tile([0.2, 5], 100), []
    for draws in np.random.default_rng(0).random((300, 200)):
        found = exploration_of(draws, costs, budget=50, explore=0.5)
        totals.append(np.array([found.clients, found.spend]) / found.rate)
    error = np.std(totals, axis=0) / np.sqrt(len(totals))
    assert (np.abs(np.mean(totals, axis=0) - [200, costs.sum()]) < 3 * error).all()


def test_stored_times_are_instants_whatever_the_machine_s_zone(project):
    project.environment["TZ"] = "Asia/Tokyo"
    command = project.process("run", campaign="spring", demo_rows=3000, demo_clients=100)
    subprocess.run(**command, check=True, capture_output=True)
    for column in ("trained_at from uplift_models", "assigned_at from uplift_assignments"):
        moment = project.value(f"select distinct {column}")
        assert abs(moment - datetime.now(UTC)) < timedelta(minutes=30)
