import duckdb
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests import reference
from tests.campaigns import MONEY, SETTINGS, campaign, people
from tests.invariants import assert_sound
from tests.project import ROOT

pytestmark = pytest.mark.slow

FORMAT_1 = ROOT / "tests/fixtures/format_1"
FORMAT_2 = ROOT / "tests/fixtures/format_2"


def test_a_stored_model_reproduces_its_scores_with_no_history(demo, demo_copy):
    clients = demo_copy.save(demo.frame("from uplift_demo_clients"), "clients.parquet")
    printed = demo_copy.dbt("build", model="latest", clients=clients)
    assert "uplift_fit" not in printed and "uplift_history " not in printed
    assert_frame_equal(demo_copy.scores(), demo.scores(), check_exact=True)
    for table in ("uplift_leaderboard", "uplift_balance"):
        query = f"from {table} order by all"
        assert_frame_equal(demo_copy.frame(query), demo.frame(query))


def test_a_stored_model_knows_how_to_read_a_text_file(project):
    project.run(history=project.save(campaign()), learner="ipc", **SETTINGS | MONEY)
    clients = people(3, first_id=9 * 10**18).assign(unused="01/02/2026")
    clients.to_csv(project.folder / "clients.csv", index=False)
    project.run(model="latest", clients=project.folder / "clients.csv")
    assert project.scores().client_id.tolist() == clients.id.tolist()


def test_another_send_cost_needs_no_training(demo, demo_copy):
    demo_copy.run(model="latest", send_cost=0.5)
    np.testing.assert_allclose(demo_copy.scores().profit_uplift, demo.scores().profit_uplift - 0.5)
    query = "select estimate from uplift_effects where target = 'profit'"
    np.testing.assert_allclose(demo_copy.value(query), demo.value(query) - 0.5)
    assert demo_copy.value("select count(*) from uplift_models") == 1

    rows = demo_copy.frame("from uplift_dr_scores where supported and target = 'profit'")
    where = "where learner = 'auto' and target = 'profit'"
    ranking, before = (run.row(f"from uplift_leaderboard {where}") for run in (demo_copy, demo))
    assert ranking["auuc"] == pytest.approx(
        reference.AUUC(*rows[["fold", "gain", "g"]].to_numpy().T)
    )
    assert ranking["qini_low"] == pytest.approx(before["qini_low"])
    predicted = f"select avg(predicted) from uplift_calibration {where}"
    assert demo_copy.value(predicted) == pytest.approx(demo.value(predicted) - 0.5)


def test_what_a_stored_model_cannot_do_is_refused(demo_copy):
    assert "was trained with" in demo_copy.refusal(model="latest", cost=3)
    assert "is not in uplift_models" in demo_copy.refusal(model="m123")


def test_an_older_model_shows_its_own_evaluation(demo, demo_copy):
    demo_copy.run(demo_rows=3000, learner="x", baselines=[])
    demo_copy.run(model=demo.value("select model_id from uplift_models"))
    assert_frame_equal(demo_copy.scores(), demo.scores(), check_exact=True)
    for table in ("effects", "leaderboard", "curves", "policies", "balance", "checks", "blend"):
        query = f"from uplift_{table} order by all"
        assert_frame_equal(demo_copy.frame(query), demo.frame(query), obj=table)
    assert_sound(demo_copy)


def test_training_a_model_again_renews_its_evidence_and_makes_it_the_latest(project):
    history, settings = campaign(), SETTINGS | {"compare": ["mine"], "baselines": []}
    qini = "select qini from uplift_leaderboard where learner = 'mine'"
    project.run(history=project.save(history.assign(mine=history.age)), **settings)
    first, scores = project.value(qini), project.scores()
    project.run(history=project.save(history.head(2000).assign(mine=1)), **settings)
    project.run(history=project.save(history.assign(mine=-history.age)), **settings)
    project.run(model="latest", clients=project.save(history))

    assert project.scores().equals(scores)
    assert project.value(qini) == pytest.approx(-first)
    assert project.value("select count(*) from uplift_evidence") == 5000
    assert project.value("select count(*) from uplift_models") == 2


def test_a_model_and_a_campaign_in_format_1_still_open(project):
    with duckdb.connect(project.warehouse) as warehouse:
        warehouse.execute(f"import database '{FORMAT_1}'")
    # Format 1 kept the machine's local time.
    stored = "select * replace (assigned_at::timestamptz as assigned_at) from uplift_assignments"
    frozen = project.frame(f"{stored} order by all")

    project.run(
        model="latest",
        clients=FORMAT_1 / "clients.csv",
        results=FORMAT_1 / "clients.csv",
        campaign="spring",
    )

    expected = pd.read_csv(FORMAT_1 / "scores.csv")
    assert_frame_equal(project.scores()[expected.columns], expected, check_dtype=False, rtol=1e-6)
    kept = project.frame("from uplift_assignments order by all")
    assert_frame_equal(kept.drop(columns=["sent_at", "window_days", "propensities"]), frozen)
    assert kept.window_days.isna().all()
    assert len(project.rows("from uplift_readout")) == 2
    assert project.rows("from uplift_audience"), "With no evidence, a model is not held back."
    assert project.value("select sum(row_count) from uplift_overlap") == project.value(
        "select sum(row_count) from uplift_support"
    )
    assert project.value("select typeof(trained_at) from uplift_models").endswith("TIME ZONE")
    assert_sound(project)


def test_a_model_and_a_campaign_in_format_2_still_open(project):
    with duckdb.connect(project.warehouse) as warehouse:
        warehouse.execute(f"import database '{FORMAT_2}'")
    frozen = project.frame("from uplift_assignments order by all")

    project.run(model="latest", clients=FORMAT_2 / "clients.csv", results=FORMAT_2 / "clients.csv")

    expected = pd.read_csv(FORMAT_2 / "scores.csv")
    assert_frame_equal(project.scores()[expected.columns], expected, check_dtype=False, rtol=1e-6)
    assert_frame_equal(project.frame("from uplift_assignments order by all"), frozen)
    assert project.value("select count(distinct target) from uplift_readout") == 3
    assert_sound(project)
