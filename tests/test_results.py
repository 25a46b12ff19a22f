"""Results are read in the terms that their campaign was frozen with, or refused."""

import shutil

import numpy as np
import pandas as pd
import pytest

from tests.campaigns import SETTINGS, campaign, people, respond
from tests.project import Project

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
