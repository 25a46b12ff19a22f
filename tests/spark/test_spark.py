"""The same models on Spark give what they give on DuckDB."""

import json
from unittest.mock import patch

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests import raw_events
from tests.campaigns import MONEY, SETTINGS, campaign, people, respond, sales
from tests.invariants import assert_sound
from tests.project import RunFailed

pytestmark = [
    pytest.mark.spark,
    pytest.mark.filterwarnings("ignore:Failed to set spark", "ignore:PySpark does not yet"),
]

KEYS = {
    "uplift_scores": ["client_id", "offer"],
    "uplift_effects": ["offer", "target"],
    "uplift_leaderboard": ["offer", "target", "learner"],
    "uplift_curves": ["offer", "target", "learner", "share"],
    "uplift_audience": ["client_id"],
    "uplift_policies": ["policy"],
    "uplift_assignments": ["campaign", "client_id"],
    "uplift_readout": ["campaign", "offer", "target"],
    "uplift_history": ["client_id", "period"],
}


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    from tests.spark.server import FOR_SMALL_TABLES, spark_server

    with spark_server(tmp_path_factory.mktemp("spark"), **FOR_SMALL_TABLES) as remote:
        yield remote


@pytest.fixture
def spark(remote, tmp_path_factory):
    from tests.spark.project import SparkProject

    folder = tmp_path_factory.mktemp("schema")
    return SparkProject(folder, remote, folder.name)


def with_chances_as_columns(frame):
    """The engines spell numbers differently in JSON."""
    if "propensities" not in frame:
        return frame
    chances = pd.DataFrame(list(frame.propensities.fillna("{}").map(json.loads)))
    return pd.concat([frame.drop(columns="propensities"), chances], axis=1)


def assert_same(spark, duck, *tables):
    for name in tables:
        expected = duck.frame(f"from {name} order by {', '.join(KEYS[name])}")
        expected = expected.drop(
            columns=["model_id", "assigned_at", "sent_at", "features", "row_key", "unit_key"],
            errors="ignore",
        )
        found = spark.table(name, *KEYS[name])[expected.columns]
        found, expected = map(with_chances_as_columns, (found, expected))
        # pandas spells NULL in several ways, depending on where a frame comes from.
        found, expected = (frame.dropna(axis=1, how="all") for frame in (found, expected))
        assert_frame_equal(found, expected, check_dtype=False, rtol=0, atol=1e-6, obj=name)


def test_the_demo_builds_and_passes_its_tests(spark, demo):
    spark.dbt("build")
    assert_same(
        spark,
        demo,
        *(name for name in KEYS if name not in ("uplift_assignments", "uplift_readout")),
    )
    assert "<svg" in (spark.output / "report.html").read_text()
    assert_sound(spark)


def test_hillstrom_with_two_offers_and_a_budget(spark, project, public_data):
    settings = {
        "history": project.save(pd.read_csv(public_data / "hillstrom.csv")),
        "treatment": "segment",
        "control": "No E-Mail",
        "outcome": "visit",
        "features": "all",
        "exclude": ["conversion", "spend"],
        "send_cost": {"Mens E-Mail": 0.02, "Womens E-Mail": 0.01},
        "budget": 400.005,
    }
    project.run(**settings)
    spark.run(**settings)
    assert_same(
        spark, project, "uplift_history", "uplift_scores", "uplift_leaderboard", "uplift_audience"
    )


def test_a_model_from_duckdb_runs_the_campaign_loop_and_survives_failures(spark, project):
    offer, clients = "it's ${x} \\ 5%", people(3000, seed=1, first_id=5001)
    renamed = {"region": "the `region`"}
    settings = (
        SETTINGS
        | MONEY
        | {
            "history": project.save(campaign().replace("coupon", offer).rename(columns=renamed)),
            "clients": project.save(clients.rename(columns=renamed), "clients.parquet"),
            "features": "all",
            "campaign": "spring's",
            "max_clients": 1500,
            "explore": 0.2,
        }
    )
    project.run(**settings)
    models = project.save(project.frame("from uplift_models"), "models.parquet")
    spark.session.read.parquet(models).write.saveAsTable(f"{spark.schema}.uplift_models")

    spark.run(model="latest", **settings)
    assert_same(spark, project, "uplift_scores", "uplift_assignments")
    sent = [pd.read_csv(each.output / "send_spring%27s.csv") for each in (spark, project)]
    assert_frame_equal(*sent)

    def broken(*arguments):
        return spark.session.range(5).selectExpr("raise_error('an executor was lost') as uplift")

    with patch("dbt_uplift.steps.scores.score", broken), pytest.raises(RunFailed, match="was lost"):
        spark.dbt("run", "--full-refresh", "--select", "uplift_scores+", model="latest", **settings)
    doubled = project.save(pd.concat([clients] * 2).rename(columns=renamed), "doubled.parquet")
    assert "duplicates" in spark.refusal(model="latest", **settings | {"clients": doubled})
    assert_same(spark, project, "uplift_scores", "uplift_assignments")

    settings["results"] = project.save(
        respond(clients, clients.id.isin(sent[0].client_id)), "results.parquet"
    )
    project.run(**settings)
    spark.dbt("run", "--full-refresh", **settings)
    assert_same(spark, project, "uplift_readout", "uplift_scores", "uplift_assignments")
    assert len(spark.table("uplift_models", "model_id")) == 2


def test_clusters_weights_periods_and_a_goal_on_a_partly_eligible_list(spark, project):
    past = people(6000).assign(
        store=lambda frame: frame.id % 60, weight=lambda frame: 1 + frame.id % 3
    )
    history = sales(past, 0.5, -0.3 * (past.age < 45))
    history["month"] = (history.id // 60 % 2).map({0: "2026-9", 1: "2026-10"})
    history["paid"] = 2.0 * (history.arm == "coupon")
    clients = people(3000, seed=1).assign(store=lambda f: f.id % 60, consent=lambda f: f.age > 38)
    settings = SETTINGS | {
        "history": project.save(history),
        "clients": project.save(clients, "clients.parquet"),
        **{"cluster": "store", "weight": "weight", "period": "month", "eligible": "consent"},
        **{"goal": "decrease", "revenue": 30, "cost": "paid", "cost_is": "paid", "baselines": []},
        **{"campaign": "spring", "budget": 1000, "explore": 0.2},
    }
    project.run(**settings)
    spark.run(**settings)
    assert project.value("select count(distinct weight) from uplift_list_weights") > 1
    assert_same(spark, project, *(name for name in KEYS if name != "uplift_readout"))


def test_features_and_outcomes_from_events(spark):
    tables = raw_events.shop(300)
    sends, orders = tables["history"], tables["orders"]
    given = {
        "history": sends.assign(sent=sends.sent.where(sends.arm != "none")),
        "orders": orders.assign(at=orders["at"].dt.tz_localize("Asia/Tokyo")),
    }
    own = {"period": "wave", "time_zone": "Asia/Tokyo", "features": ["is_even", "joined"]}
    settings = raw_events.saved(spark, tables | given, **own, confidence=0)
    spark.run(**settings)
    # As an earlier release left it.
    older = (
        spark.session.table(f"{spark.schema}.uplift_assignments")
        .drop("sent_at", "window_days", "propensities")
        .schema
    )
    spark.session.sql(f"drop table {spark.schema}.uplift_assignments")
    spark.session.createDataFrame([], older).write.saveAsTable(f"{spark.schema}.uplift_assignments")
    spark.retarget(**settings, campaign="june", holdout=0.3)

    features = spark.table("uplift_event_features", "client_id", "as_of")
    assert len(features) == 4 * 300
    raw_events.assert_features(features[::13], tables)
    expected = raw_events.outcomes_by_hand(sends[sends.wave != "may"], orders)
    found = spark.table("uplift_history", "client_id")
    assert (len(found), found.outcome.sum()) == (600, expected.outcome.sum())
    assert found.revenue.sum() == pytest.approx(expected.margin.sum())
    assert set(spark.table("uplift_readout", "campaign").status) == {"pending"}

    later = raw_events.background(300, raw_events.AS_OF, 21, 6)
    spark.save(
        pd.concat([given["orders"], later.assign(at=later["at"].dt.tz_localize("Asia/Tokyo"))]),
        "orders.parquet",
    )
    spark.dbt("run", "--select", "+uplift_history", **settings)
    learned = spark.table("uplift_history", "client_id").query("is_from_results")
    bought = later[later["at"] < raw_events.AS_OF + raw_events.days(14)].buyer
    assert (
        learned.outcome.any()
        and (learned.outcome == learned.client_id.astype(int).isin(bought)).all()
    )


def test_a_first_test_and_then_priced_caps_with_harms_and_rules(spark, project):
    clients = people(4000).assign(has_address=lambda frame: frame.id % 5 > 0)
    settings = {
        **{"clients": project.save(clients, "clients.parquet"), "id": "id", "global_holdout": 0.1},
        **{"offers": ["coupon", "gift"], "eligible": {"coupon": True, "gift": "has_address"}},
    }
    for each in (project, spark):
        each.run(campaign="first", max_clients=3000, **settings)
    sent = project.frame("from uplift_send_list").client_id
    results = respond(clients, clients.id.isin(sent)).assign(left=lambda frame: frame.id % 19 == 0)
    settings |= MONEY | {
        **{"results": project.save(results), "outcome": "bought", "harms": {"left": 2}},
        **{"budget_by": "region", "budget": {"north": 300, "south": 80, "east": 40}},
        **{"stock": {"gift": 90}, "explore": 0.1, "baselines": [], "campaign": "second"},
    }
    for each in (project, spark):
        each.run(**settings)
    assert project.value("select count(*) from uplift_cap_use where is_binding") >= 3
    tables = ["uplift_scores", "uplift_audience", "uplift_assignments", "uplift_readout"]
    assert_same(spark, project, *tables)
