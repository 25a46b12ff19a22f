"""`uplift_export_sql` on DuckDB. PostgreSQL and Spark run the same cases in their own folders."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

import pyarrow.parquet as pq
import pytest
import sqlglot

from dbt_uplift.export.dialects import TARGETS
from dbt_uplift.export.formulas import REARRANGING, TEMPLATES
from dbt_uplift.learning.formula import OPERATORS, PERIOD
from tests.campaigns import SETTINGS, campaign
from tests.exports import BUILDERS, COLUMNS, Case, build, on_duckdb
from tests.host import Host

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cases(request):
    return cache(lambda name: build(name, "duckdb", request))


@pytest.mark.parametrize("name", BUILDERS)
def test_the_sql_gives_the_scores(cases, name):
    case = cases(name)
    case.assert_scored(on_duckdb(case.sql("duckdb"), case.clients))


def test_the_cases_hold_every_candidate_and_operator(cases):
    query = "select distinct candidate from uplift_blend where weight > 0"
    found = {
        row["candidate"] for name in ("odd", "events") for row in cases(name).project.rows(query)
    }
    assert found >= {
        *("constant", "r_glm", "glm", "boosted_glm", "trees", "log_glm", "r_trees", "ipc"),
        *("two_part", "streamed_glm", "network"),
    }
    stored = cases("odd").project.value("select parameters from uplift_models")
    nodes = json.loads(stored)["nodes"]
    assert {"network", "forest", "sum_of_products"} <= {node["type"] for node in nodes}
    assert len(nodes[-1]["periods"]) == 2 and PERIOD in {node.get("index") for node in nodes}
    assert {*TEMPLATES, *REARRANGING, "total"} == set(OPERATORS)
    assert 0.5 < cases("odd").project.scores().supported.mean() < 1


def test_the_dbt_model_runs_in_another_project_and_labels_stay_text(cases, tmp_path):
    case, host = cases("odd"), Host(tmp_path)
    pq.write_table(case.clients, tmp_path / "people.parquet")
    host.write("models/clients.sql", f"select * from '{tmp_path}/people.parquet'")
    host.write("models/scored.sql", case.sql("duckdb", prefix="dbt_"))
    host.dbt("run", "--select", "+scored")
    case.assert_scored(host.frame("from scored"))


@pytest.mark.parametrize("dialect", ["snowflake", "bigquery"])
@pytest.mark.parametrize("name", ["odd", "events"])
def test_the_other_dialects_parse(cases, name, dialect):
    case = cases(name)
    assert sqlglot.parse_one(case.sql(dialect), dialect).named_selects == COLUMNS
    assert len(list(case.project.output.glob("*.sql"))) == 2, "Earlier exports go."


def test_too_large_a_model_is_refused_and_all_else_is_written(cases, monkeypatch):
    case = cases("format_1")
    monkeypatch.setitem(TARGETS, "bigquery", replace(TARGETS["bigquery"], most_bytes=1000))
    message = case.project.refusal(export_sql="bigquery", campaign="may", **case.settings)
    assert "BigQuery allows 1,000" in message and "uplift_features" in message
    assert (case.project.output / "send_may.csv").exists()
    assert not list(case.project.output.glob("*.sql"))


def test_with_no_id_or_time_it_reads_client_id_and_counts_ages_to_today(project):
    now = datetime.now(UTC)
    zone = f"Etc/GMT{now.hour - 12:+}"  # where it is noon, so that the day lasts for the test
    history = campaign().drop(columns="id").assign(sent=now - timedelta(days=30))
    history["seen"] = [now - timedelta(days=31 + 9 * visits) for visits in history.visits]
    path = project.save(history)
    settings = SETTINGS | {"id": None, "features": ["seen"], "sent_at": "sent", "time_zone": zone}
    clients = history.assign(seen=history.seen + timedelta(days=30))[["seen"]]
    clients = project.save(clients, "clients.parquet")
    query = f"select *, file_row_number + 1 as client_id from '{clients}'"
    case = Case.run(
        project, "duckdb", query, history=path, clients=clients, baselines=[], **settings
    )
    case.assert_scored(on_duckdb(case.sql("duckdb"), case.clients))
    assert project.scores().baseline.nunique() > 3
