"""Results are read in the terms that their campaign was frozen with, or refused."""

import shutil

import numpy as np
import pandas as pd
import pytest

from tests.campaigns import SETTINGS, campaign, people, respond
from tests.project import Project

pytestmark = pytest.mark.slow

CLIENTS = people(6000, seed=1, first_id=10_001)


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("frozen"))
    project.settings = SETTINGS | {"baselines": [], "features": ["age", "visits"]}
    project.settings["history"] = project.save(campaign(5000))
    project.settings["clients"] = project.save(CLIENTS, "clients.parquet")
    project.run(campaign="spring", holdout=0.2, **project.settings)
    roles = project.frame("from uplift_assignments order by client_id::int")
    project.results = respond(CLIENTS, roles.is_sent, seed=3).assign(role=roles.role)
    return project


@pytest.fixture
def later(frozen, project):
    shutil.copy(frozen.warehouse, project.warehouse)
    return project


def given(frozen, later, results, **settings):
    return frozen.settings | {"results": later.save(results, "results.parquet"), **settings}


@pytest.mark.parametrize(
    ("exported", "role"),
    [
        ("bought == 1 and role == 'target'", "holdout"),
        ("bought == 1 and role != 'target'", "target"),
    ],
)
def test_an_export_that_lacks_one_side_is_refused(frozen, later, exported, role):
    results = frozen.results.query(exported)
    message = later.refusal(**given(frozen, later, results, absent_as_zero=True))
    assert "cannot be right" in message and f"with the role {role} add up" in message
    assert later.value("select count(*) from uplift_models") == 1


def test_a_poor_season_is_not_mistaken_for_a_missing_side(frozen, later):
    buyers = frozen.results.query("bought == 1").sample(frac=0.2, random_state=0)
    later.run(**given(frozen, later, buyers, absent_as_zero=True, model="latest"))
    assert later.rows("from uplift_readout")


def test_empty_results_are_refused(frozen, later):
    settings = given(frozen, later, frozen.results.head(0), absent_as_zero=True)
    assert "uplift_results is empty" in later.refusal(**settings)


def test_a_campaign_is_read_out_in_the_terms_it_was_frozen_with(frozen, later):
    results, terms = frozen.results, {"outcome": "revenue", "revenue": 1}
    message = later.refusal(**given(frozen, later, results.drop(columns="bought"), **terms))
    assert '"spring" is read out as it was frozen, so it needs the column "bought"' in message

    printed = later.run(**given(frozen, later, results, **terms))
    readout, means = later.row("from uplift_readout"), results.groupby("role").bought.mean()
    assert (readout["target"], readout["outcome"]) == ("outcome", "bought")
    assert readout["realised"] == pytest.approx(means["target"] - means["holdout"])
    assert f"{100 * readout['realised']:.1f} pts" in printed
    learned = later.value("select sum(outcome) from uplift_history where is_from_results")
    assert learned == pytest.approx(results.revenue[results.role != "none"].sum())


def test_a_feature_that_was_not_frozen_is_refused_by_name(frozen, later):
    message = later.refusal(**given(frozen, later, frozen.results, features=SETTINGS["features"]))
    assert '"region" was not frozen with the campaign "spring"' in message


def test_a_campaign_in_both_the_history_and_the_results_is_refused(frozen, later):
    past, results = campaign(5000).assign(month="1"), frozen.results
    again = results.assign(arm=np.where(results.role == "target", "coupon", "none"), month="2")
    settings = given(frozen, later, results, period="month")
    message = later.refusal(**settings | {"history": later.save(pd.concat([past, again]))})
    assert 'The campaign "spring" is in uplift_results and in the history too' in message

    same_people = campaign(6000, seed=1).assign(id=CLIENTS.id, month="2")
    later.run(**settings | {"history": later.save(pd.concat([past, same_people]))})


def test_a_vast_campaign_is_learned_from_a_weighted_sample_and_read_out_whole(
    frozen, later, monkeypatch
):
    monkeypatch.setattr("dbt_uplift.steps.brief.MOST_FROZEN_CELLS", 3000)
    later.retarget(campaign="vast", holdout=0.2, explore=0.2, max_clients=3000, **frozen.settings)
    where = "where campaign = 'vast' order by client_id::int"
    roles = later.frame(
        f"select *, features is not null as is_kept from uplift_assignments {where}"
    )
    kept = roles.groupby("role").is_kept.mean()
    assert kept.holdout == kept.explore == 1
    assert kept[["target", "none"]].tolist() == pytest.approx([0.25, 0.25], abs=0.03)

    results = respond(CLIENTS, roles.is_sent, seed=3).assign(campaign="vast")
    later.run(**given(frozen, later, results))
    learned = later.frame(
        "select sum(row_weight) as weight, count(*) as size from uplift_history"
        " where is_from_results group by arm order by arm"
    )
    assert learned["size"].sum() == roles.is_kept.sum()
    assert learned.weight.tolist() == pytest.approx(roles.groupby("is_sent").size(), rel=0.08)
    assert later.value("select count(*) from uplift_campaign_results") == len(CLIENTS)
