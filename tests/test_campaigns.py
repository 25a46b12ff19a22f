import csv
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.campaigns import MONEY, SETTINGS, campaign, people, respond, true_uplift
from tests.invariants import assert_sound
from tests.project import Project
from tests.reference import error_of

OFFER, NAME = "=HYPERLINK(1)", "spring/26"
CLIENTS = people(8000, seed=1).assign(consent=lambda frame: frame.id % 10 > 0)
FREEZE = {"campaign": NAME, "budget": 2500, "holdout": 0.2, "explore": 0.1}


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("frozen"))
    project.settings = (
        SETTINGS
        | MONEY
        | {
            "history": project.save(campaign(6000).replace("coupon", OFFER)),
            "clients": project.save(CLIENTS, "clients.parquet"),
            "eligible": "consent",
            "send_cost": 0.1,
        }
    )
    project.run(**project.settings | FREEZE)
    return project


@pytest.fixture
def later(frozen, project):
    shutil.copy(frozen.warehouse, project.warehouse)
    return project


def assignments(project):
    return project.frame(
        f"from uplift_assignments where campaign = '{NAME}' order by client_id::int"
    )


def test_roles_are_drawn_with_their_stated_chances(frozen):
    rows, audience = assignments(frozen), frozen.frame("from uplift_audience")
    in_audience = rows.role.isin(["target", "holdout"])
    assert set(rows.client_id[in_audience].astype(int)) == set(audience.client_id)
    (rate,) = set(rows.propensity[rows.role == "explore"])
    assert (rows.propensity == np.select([in_audience, CLIENTS.consent], [0.8, rate], 0)).all()
    for chance, group in rows.groupby("propensity"):
        assert group.is_sent.mean() == pytest.approx(chance, abs=0.025)
    assert 0.9 * 2500 < rows.expected_cost.sum() <= 2500


def test_features_are_kept_only_for_clients_who_had_a_chance(frozen):
    rows = assignments(frozen)
    assert (rows.features.notna() == (rows.propensity > 0)).all()


def test_the_list_to_send_keeps_a_formula_as_text(frozen):
    with (frozen.output / "send_spring%2F26.csv").open() as file:
        listed = list(csv.DictReader(file))
    assert {row["client_id"] for row in listed} == set(
        assignments(frozen).query("is_sent").client_id
    )
    assert {row["offer"] for row in listed} == {f"'{OFFER}"}


def test_nothing_is_frozen_without_a_name(demo):
    assert not demo.rows("from uplift_assignments")
    assert not list(demo.output.glob("*.csv"))


@pytest.mark.slow
def test_a_frozen_campaign_never_changes(frozen, later):
    new_data = {"clients": later.save(CLIENTS.head(500), "clients.parquet"), "holdout": 0.5}
    printed = later.dbt("run", "--full-refresh", **frozen.settings | FREEZE | new_data)
    assert "already frozen" in printed
    later.refusal("--empty", **frozen.settings | FREEZE)
    later.refusal("--empty", "--full-refresh", "--select", "uplift_assignments", campaign="other")
    later.retarget(**frozen.settings | new_data | {"campaign": "summer"})

    assert assignments(later).equals(assignments(frozen))
    assert later.value("select count(*) from uplift_assignments") == 8500
    results = later.save(respond(CLIENTS, 0), "results.parquet")
    assert 'needs a column "campaign"' in later.refusal(results=results, **frozen.settings)


def test_the_readout_compares_the_targeted_with_the_holdout(frozen, later):
    rows = assignments(frozen)
    results = respond(CLIENTS, rows.is_sent, seed=4)
    orders = later.save(results.query("bought == 1"), "results.parquet")
    settings = frozen.settings | {"results": orders}
    assert "have no result" in later.refusal(**settings)

    later.run(absent_as_zero=True, **settings)
    readout = later.frame("from uplift_readout").set_index("target")
    profit = results.revenue - results.cost - 0.1 * rows.is_sent
    for target, observed in {"outcome": results.bought, "profit": profit}.items():
        test = stats.ttest_ind(
            observed[rows.role == "target"], observed[rows.role == "holdout"], equal_var=False
        )
        row = readout.loc[target]
        assert row.realised / error_of(row) == pytest.approx(test.statistic)
        detectable = frozen.value(f"select detectable from uplift_power where target = '{target}'")
        assert detectable == pytest.approx(2.8 * error_of(row), rel=0.2)
    truth = true_uplift(CLIENTS)[rows.role.isin(["target", "holdout"])].mean()
    assert readout.low["outcome"] < truth < readout.high["outcome"]

    appended = later.frame("from uplift_history where is_from_results order by client_id::int")
    assert appended.logged_1.tolist() == rows.propensity[CLIENTS.consent].tolist()
    assert appended.f_0.tolist() == CLIENTS.age[CLIENTS.consent].tolist()
    assert later.scores().supported.all()
    assert_sound(later)


def test_results_that_do_not_match_the_campaign_are_refused(frozen, later):
    results = respond(CLIENTS, 0)
    results = pd.concat([results, results.head(1), results.head(1).assign(id=-5)])
    message = later.refusal(
        results=later.save(results, "results.parquet"), model="latest", **frozen.settings
    )
    assert "such as 1, have more than one result" in message
    assert "such as -5, are not in uplift_assignments" in message
