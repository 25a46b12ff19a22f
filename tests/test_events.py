"""From raw events to a list, a read-out and the next model."""

import json
import shutil

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from dbt_uplift.guess import guess_settings
from tests import raw_events as raw
from tests.host import Host
from tests.invariants import assert_sound
from tests.project import Project
from tests.raw_events import AS_OF, assert_features, days, outcomes_by_hand, saved
from tests.shop import EARNED, earnings

pytestmark = pytest.mark.slow

OWN = {"period": "wave", "features": ["is_even", "joined"], "eligible": "consent"}
FEATURES = "from uplift_event_features where {} order by client_id, as_of"


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("events"))
    project.tables = raw.shop()
    sends = project.tables["history"]
    untimed = sends.assign(sent=sends.sent.where(sends.arm != "none"))
    project.settings = saved(project, project.tables | {"history": untimed}, **OWN)
    project.run(**project.settings, campaign="june", holdout=0.3, explore=0.1)
    return project


def checks(project, status="warn"):
    rows = project.rows(f"from uplift_checks where status = '{status}'")
    return {row["check_name"]: row["detail"] for row in rows}


def feature(project, name):
    return project.value(f"select column_name from uplift_feature_names where feature = '{name}'")


def test_features_equal_a_calculation_by_hand(frozen):
    assert frozen.value("select count(*) from uplift_event_features") == 4 * 900
    assert_features(frozen.frame(FEATURES.format("client_id % 45 = 0")), frozen.tables)


SEND_TIMES = pd.to_datetime(["2026-03-02 10:30", "2026-04-06 00:00", str(AS_OF)], format="mixed")
EDGES = [0, 1, 60, 9 * 3600, 37800, *(86400 * n for n in (1, 7, 14, 30, 90, 365))]
SECONDS = st.sampled_from(EDGES) | st.integers(0, 400 * 86400)
ROWS = st.lists(
    st.tuples(SECONDS, st.integers(-50, 50), st.sampled_from([*raw.DEPARTMENTS, "new"])), max_size=6
)


@pytest.fixture(scope="module")
def features_from(frozen, tmp_path_factory):
    """The model's own compiled SQL, on other events of one client."""
    folder = tmp_path_factory.mktemp("other_events")
    sql = next(frozen.folder.glob("target/compiled/**/uplift_event_features.sql")).read_text()
    sql = sql.replace(str(frozen.folder), str(folder))
    frozen.tables["clients"].head(1).to_parquet(folder / "clients.parquet")
    with duckdb.connect(shutil.copy(frozen.warehouse, folder)) as connection:
        connection.execute("delete from uplift_sends where client_id <> 0")

        def run(rows):
            orders = pd.DataFrame(rows, columns=["at", "margin", "depart ment"]).assign(buyer=0)
            orders = orders.astype(
                {"at": "datetime64[us]", "margin": float, "depart ment": "string"}
            )
            visits = pd.DataFrame({"id": orders.buyer, "day": orders["at"].dt.normalize()})
            orders.to_parquet(folder / "orders.parquet")
            visits.to_parquet(folder / "visits.parquet")
            tables = frozen.tables | {
                "orders": orders.astype({"depart ment": object}),
                "visits": visits,
            }
            return connection.sql(sql).df(), tables

        yield run


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(sent=st.sampled_from(list(SEND_TIMES)), past=ROWS, future=ROWS, other_future=ROWS)
def test_nothing_at_or_after_a_send_changes_its_features(
    features_from, sent, past, future, other_future
):
    def row_with(later):
        rows = [(sent - pd.Timedelta(seconds=ago), *rest) for ago, *rest in past if ago]
        rows += [(sent + pd.Timedelta(seconds=wait), *rest) for wait, *rest in later]
        found, tables = features_from(rows)
        return found[found.as_of == sent].reset_index(drop=True), tables

    found, tables = row_with(future)
    assert len(found) == 1
    assert_frame_equal(found, row_with(other_future)[0], check_exact=True)
    assert_features(found, tables)


def test_outcomes_are_of_the_window_and_recent_sends_are_left_out(frozen):
    sends = frozen.tables["history"].query("wave != 'may'")
    expected = outcomes_by_hand(sends, frozen.tables["orders"]).sort_values(["id", "wave"])
    found = frozen.frame("from uplift_history order by client_id::int, period_label")
    assert found[["outcome", "revenue", "cost"]].to_numpy() == pytest.approx(
        expected[["outcome", "margin", "off"]].to_numpy()
    )
    assert checks(frozen)["covered_windows"].startswith("900 sends, from 2026-05-25 on, are left")
    assert "overlapping_windows" not in checks(frozen)
    assert_sound(frozen)


def test_a_date_is_read_as_its_age(frozen):
    column, joined = feature(frozen, "joined_days_ago"), frozen.tables["clients"].joined[5]
    past = frozen.frame(f"select {column} from uplift_history where client_id = '5' order by 1")
    now = frozen.value(f"select {column} from uplift_clients where client_id = 5")
    assert [*past[column], now] == [(time - joined).days for time in SEND_TIMES]


def test_a_frozen_campaign_remembers_its_window_and_is_pending(frozen):
    remembered = frozen.row(
        "select distinct epoch(sent_at) as at, window_days from uplift_assignments"
    )
    assert remembered == {"at": AS_OF.timestamp(), "window_days": 14}
    readout = frozen.frame("from uplift_readout")
    assert set(readout.status) == {"pending"}
    assert readout.realised.isna().all() and readout.promised.notna().all()
    assert '"june" is pending until the events cover 2026-06-01 to 2026-06-15' in frozen.summary()
    assert "days before it was frozen (uplift_as_of)" in frozen.summary()


def three_weeks_on(frozen, project):
    """The campaign was sent and logged, without its holdout, and the shop has gone on."""
    shutil.copy(frozen.warehouse, project.warehouse)
    sent = frozen.frame("select client_id as id, offer as arm from uplift_send_list")
    tables, today = frozen.tables, AS_OF.normalize()
    moved = sent.id[(sent.id % 2 == 0) & (np.random.default_rng(5).random(len(sent)) < 0.4)]
    new = {
        "history": [
            sent.merge(tables["clients"].drop(columns="consent")).assign(wave="june", sent=today)
        ],
        "orders": [raw.background(900, AS_OF, 21, 6), raw.orders_of(moved, AS_OF, 6, 7, off=2.0)],
        "visits": [raw.visits_of(900, today, 21, 8)],
    }
    later = {
        name: pd.concat([tables[name], *new.get(name, [])], ignore_index=True) for name in tables
    }
    return later, saved(project, later, **OWN, as_of="2026-06-22")


def test_it_is_read_out_and_learned_from_once_the_events_cover_it(frozen, project):
    tables, later = three_weeks_on(frozen, project)
    project.run(**later)

    assigned = project.frame(
        "select client_id::int as id, * from uplift_assignments where propensity > 0"
    )
    results = outcomes_by_hand(assigned.assign(sent=AS_OF), tables["orders"])
    results = results.assign(profit=results.margin - results.off)
    readout = project.rows("from uplift_readout")
    assert {row["status"] for row in readout} == {"final"}
    for row in readout:
        means = results[results.offer == row["offer"]].groupby("role")[row["target"]].mean()
        assert row["realised"] == pytest.approx(means["target"] - means["holdout"])

    learned = project.frame(
        "from uplift_history where period_label = 'june' order by client_id::int"
    )
    assert learned.is_from_results.all()
    assert list(learned.outcome) == list(results.sort_values("id").outcome)
    for name in ("orders_count_30d", "sends_days_since_last", "joined_days_ago"):
        as_frozen = [json.loads(text)[name] for text in assigned.sort_values("id").features]
        assert list(learned[feature(project, name)]) == as_frozen
    assert_features(project.frame(FEATURES.format("client_id % 150 = 2")), tables)
    offered = project.value("select count(*) from uplift_assignments where is_sent")
    assert f"for {offered} of" in checks(project)["overlapping_windows"]  # May's, with June's
    assert "pending" not in project.summary() and "Read-out" in project.summary()


def test_a_stored_model_keeps_its_features_and_reads_out(frozen, project):
    tables, later = three_weeks_on(frozen, project)
    # By now the commonest department is one that the model never saw.
    guests = raw.orders_of([-1] * 9000, AS_OF - days(200), 200, 9).assign(**{"depart ment": "new"})
    project.save(pd.concat([tables["orders"], guests]), "orders.parquet")
    stored = {name: later[name] for name in ("history", "clients", "events", "as_of")}
    assert "Set uplift_events" in project.refusal(model="latest", clients=later["clients"])
    assert "Set uplift_history" in project.refusal(model="latest", **stored | {"history": None})

    project.run(model="latest", **stored | {"as_of": str(AS_OF)})
    assert_frame_equal(project.scores(), frozen.scores(), check_exact=True)
    assert project.value("select distinct status from uplift_readout") == "final"
    assert "read out before it is sent" in project.refusal(
        "--select",
        "tag:uplift_targeting",
        model="latest",
        campaign="again",
        **stored | {"as_of": str(AS_OF)},
    )


def test_a_campaign_with_another_window_is_read_out_in_its_own(frozen, project):
    _, later = three_weeks_on(frozen, project)
    project.run(**later | {"window_days": 28, "outcome": "orders.margin", "revenue": 1})
    assert "frozen with a window of 14 days" in checks(project)["learned_from"]
    assert not project.value("select count(*) from uplift_history where is_from_results")
    assert project.row("select distinct outcome, status from uplift_readout") == {
        "outcome": "orders",
        "status": "final",
    }


def test_campaigns_with_no_holdout_or_no_audience_are_not_learned_from(frozen, project):
    _, later = three_weeks_on(frozen, project)
    project.retarget(**frozen.settings, campaign="all", holdout=0)
    project.retarget(**frozen.settings, campaign="nobody", max_clients=0)
    pending = project.frame("from uplift_readout where status = 'pending'")
    assert set(pending.campaign) == {"june", "all"}
    project.run(**later)
    assert checks(project)["learned_from"].endswith(
        '"all" is read out, but not learned from: it has no holdout.'
    )
    assert (
        project.value("select distinct period_label from uplift_history where is_scored_period")
        == "june"
    )


def test_an_outcome_column_goes_with_features_from_events_and_a_results_file(project):
    tables = raw.shop(offers=["coupon"])
    sends = outcomes_by_hand(tables["history"].query("wave == 'march'"), tables["orders"])
    flat = {
        "outcome": "outcome",
        "revenue": 20,
        "cost": None,
        "window_days": None,
        "features": ["is_even"],
    }
    first = saved(project, tables | {"history": sends}, **flat)
    project.run(**first, campaign="june", holdout=0.3)
    assert not project.rows("from uplift_readout")

    results = project.frame(
        "select client_id as id, (is_sent and id::int % 2 = 0) or id::int % 5 = 0 as outcome"
        " from uplift_assignments"
    )
    project.run(**first, results=project.save(results, "results.parquet"))
    count = feature(project, "orders_count_90d")
    learned = project.frame(
        f"select client_id::int as id, {count} as n from uplift_history where is_from_results"
    )
    known = project.frame(FEATURES.format(f"as_of = '{AS_OF}'")).set_index("client_id")
    assert len(learned) > 100 and list(learned.n) == list(known.orders_count_90d[learned.id])
    assert project.value("select distinct status from uplift_readout") == "final"


def test_a_host_gives_events_as_its_own_models_and_sources(frozen, tmp_path):
    host, files = Host(tmp_path), frozen.folder
    host.write("models/sends.sql", f"select * from '{files}/history.parquet'")
    host.write(
        "models/orders.sql",
        f"{{{{ config(materialized='ephemeral') }}}} select * from '{files}/orders.parquet'",
    )
    source = {"name": "site", "schema": "main", "tables": [{"name": "hits"}]}
    host.write("models/sources.yml", json.dumps({"sources": [source]}))
    host.write(
        "models/recent.sql", "select orders_count_30d from {{ ref('uplift_event_features') }}"
    )
    with duckdb.connect(host.warehouse) as connection:
        connection.execute(f"create table hits as from '{files}/visits.parquet'")
    inputs = {"orders": "orders", "visits": ["site", "hits"]}
    events = {name: feed | {"input": inputs[name]} for name, feed in raw.EVENTS.items()}
    settings = frozen.settings | {"history": "sends", "events": events}
    host.configure(
        vars={f"uplift_{name}": value for name, value in settings.items()},
        models={"uplift": {"+materialized": "table"}},
    )
    host.dbt("build")
    assert_frame_equal(host.scores(), frozen.scores())
    host.retarget(campaign="june")
    assert host.value("select distinct status from uplift_readout") == "pending"
    host.dbt("run", "--select", "+recent")
    assert "events were read again" in host.refusal("--select", "tag:uplift_targeting")


def test_three_files_give_a_list_from_drafted_settings(project):
    tables = raw.shop(offers=["coupon"])
    tables["history"] = tables["history"][["id", "sent", "arm"]]
    tables["orders"] = tables["orders"].rename(columns={"buyer": "id", "off": "discount"})
    for name in ("history", "orders", "visits"):
        tables[name].to_csv(project.folder / f"{name}.csv", index=False)
    drafted = guess_settings(
        project.folder / "history.csv", [project.folder / f"{name}.csv" for name in raw.EVENTS]
    )
    drafted = {name.removeprefix("uplift_"): value for name, value in drafted.items()}
    assert (drafted["revenue"], drafted["cost"]) == ("orders.margin", "orders.discount")
    assert 'The events "orders" stop on 2026-05-31' in project.refusal(**drafted)

    project.run(**drafted, as_of=AS_OF, campaign="june", baselines=[])
    assert len(pd.read_csv(project.output / "send_june.csv")) > 300


def test_the_shop_earns_nearly_as_much_as_with_its_true_drivers(project):
    """A floor for one seed. The benchmark measures the ratio."""
    found = earnings(project)
    assert found["everybody"] < 0 < 0.9 * found["drivers"] < found["events"]


def test_the_shop_builds_and_its_headline_holds_the_truth(project):
    project.dbt("compile", demo="shop")
    project.dbt("build", "--warn-error", demo="shop", demo_clients=6000, baselines=[])
    policy = project.row("from uplift_policies where policy = 'model'")
    assert 0 < policy["low"] < project.value(EARNED) / 6000 < policy["high"]
    assert not checks(project)
    columns = set(project.frame("from uplift_event_features limit 0"))
    assert set(project.frame("from uplift_drivers").feature) <= columns
