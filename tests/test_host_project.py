"""The package as a guest: whatever the host configures, it works or refuses, and loses nothing."""

import shutil
import subprocess
import sys

import duckdb
import pandas as pd
import pytest
import yaml
from pandas.testing import assert_frame_equal

from tests.campaigns import MONEY, SETTINGS, campaign, people, respond
from tests.host import Host
from tests.invariants import assert_sound

CLIENTS = people(3000, seed=1, first_id=5001).assign(consent=True)
KEPT = ["uplift_assignments", "uplift_models", "uplift_evidence"]

pytestmark = pytest.mark.slow


@pytest.fixture
def host(tmp_path):
    host = Host(tmp_path)
    host.settings = SETTINGS | MONEY | {"baselines": [], "eligible": "consent"}
    host.settings["history"] = host.save(campaign())
    host.settings["clients"] = host.save(CLIENTS, "clients.parquet")
    return host


def kept(host):
    return [host.frame(f"from {table} order by all").astype(str) for table in KEPT]


def assert_kept(host, before):
    for table, rows in zip(before, kept(host), strict=True):
        assert_frame_equal(rows[rows.iloc[:, 0].isin(table.iloc[:, 0])][table.columns], table)


@pytest.mark.parametrize(
    "config",
    [
        {"+materialized": "table"},
        {
            "+full_refresh": True,
            "+incremental_strategy": "delete+insert",
            "+unique_key": "model_id",
        },
        {"+pre-hook": "select 1", "+post-hook": "select 2", "+persist_docs": {"columns": True}},
    ],
)
def test_no_config_of_the_host_drops_a_kept_row(host, config):
    host.run(campaign="first", **host.settings)
    with duckdb.connect(host.warehouse) as connection:  # as an earlier release left it
        connection.execute("alter table uplift_assignments drop column window_days")
        connection.execute("alter table uplift_assignments drop column sent_at")
    before = kept(host)
    host.configure(models=config)

    host.dbt("run", "--full-refresh", campaign="second", **host.settings | {"model": "latest"})
    host.retarget(campaign="third", **host.settings | {"model": "latest"})
    assert_kept(host, before)
    host.run(**host.settings)
    assert [len(table) for table in kept(host)] == [9000, 1, 6000]
    assert "is wrong on" in host.refusal(propensity=50, **host.settings)
    assert host.rows("from uplift_checks where status = 'fail'")


@pytest.mark.parametrize("materialized", ["view", "incremental"])
def test_another_materialisation_is_refused_with_the_lines_that_mend_it(host, materialized):
    host.run(campaign="first", **host.settings)
    before = kept(host)
    host.configure(models={"+materialized": materialized})
    host.refusal("--full-refresh", "--select", "uplift_assignments uplift_models", **host.settings)
    advice = host.refusal(**host.settings).split("dbt_project.yml:")[-1].splitlines()[1]
    assert_kept(host, before)

    host.configure(models={"+materialized": materialized, **yaml.safe_load(advice)["models"]})
    host.run(**host.settings)
    assert len(host.rows("from uplift_assignments")) == 3000


def test_a_campaign_runs_under_custom_aliases_with_a_results_model(host):
    host.write(
        "macros/alias.sql",
        "{% macro generate_alias_name(custom_alias_name=none, node=none) %}"
        "{{ return('crm_' ~ node.name) }}{% endmacro %}",
    )
    host.write(
        "models/outcomes.sql",
        "select campaign, client_id as id, (hash(client_id) % 10 < 2 + 2 * is_sent::int) as bought,"
        " 20 as revenue, 4 as cost from {{ uplift.frozen_assignments() }}",
    )
    host.run(campaign="spring", holdout=0.3, **host.settings)
    assert not host.rows("from crm_outcomes")
    host.run(results="outcomes", model="latest", cost_is="face_value", **host.settings)

    readout = host.row("from crm_uplift_readout where target = 'outcome'")
    assert readout["low"] < 0.2 < readout["high"]
    assert "is wrong on" in host.refusal(propensity=50, **host.settings)
    assert not host.rows("from duckdb_tables() where table_name like 'uplift%'")
    assert_sound(host)


def test_seeds_and_ephemeral_models_are_inputs_and_outlast_dbt_clean(host):
    host.write("seeds/past.csv", campaign().to_csv(index=False))
    host.write("seeds/people.csv", CLIENTS.to_csv(index=False))
    host.write("models/base.sql", f"select * from '{host.save(campaign())}'")
    host.write("models/passing.sql", "select * from {{ ref('base') }}")
    host.configure(models={"shop": {"+materialized": "ephemeral"}})
    host.run(**host.settings | {"history": "passing"})
    expected = host.scores().drop(columns="model_id")

    settings = host.settings | {"history": "past", "clients": "people"}
    assert "worked_example" not in host.dbt("ls", **settings)
    host.run(**settings)
    assert_frame_equal(host.scores().drop(columns="model_id"), expected)
    shutil.rmtree(host.folder / "target")
    host.retarget(campaign="spring", **settings)
    assert host.value("select count(*) from uplift_assignments") == 3000


@pytest.mark.parametrize("clients", ["listed", ["crm", "people"]])
def test_freezing_is_refused_once_a_model_or_a_source_has_changed(host, clients):
    def change(sql):
        with duckdb.connect(host.warehouse) as warehouse:
            warehouse.execute(sql)

    change(f"create table people as from '{host.settings['clients']}'")
    host.write("models/listed.sql", "select * from {{ source('crm', 'people') }}")
    host.write("models/crm.yml", "sources: [{name: crm, schema: main, tables: [{name: people}]}]")
    settings = host.settings | {"clients": clients}
    host.run(**settings)

    change("update people set consent = false where id = 5002")
    freeze = {"campaign": "spring", **settings}
    assert "have changed" in host.refusal("--select", "tag:uplift_targeting", **freeze)
    change(f"create or replace table people as from '{host.settings['clients']}' order by age")
    host.retarget(**freeze)
    assert host.value("select count(*) from uplift_assignments") == 3000


def test_a_deferred_target_builds_on_production_and_leaves_it_alone(host):
    profile = yaml.safe_load((host.folder / "profiles.yml").read_text())
    targets = profile["uplift"]["outputs"]
    targets["dev"] = targets["duckdb"] | {"schema": "dev"}
    host.write("profiles.yml", yaml.safe_dump(profile))
    host.run(campaign="spring", **host.settings)
    shutil.copytree(host.folder / "target", host.folder / "state")
    before, report = kept(host), (host.output / "report.html").read_text()
    deferred = ["run", "--target", "dev", "--defer", "--state", str(host.folder / "state")]

    host.dbt(*deferred, "--select", "tag:uplift_targeting", max_clients=100, **host.settings)
    assert host.value("select count(*) from dev.uplift_audience") == 100
    results = host.save(respond(CLIENTS, 0), "results.parquet")
    host.dbt(*deferred, model="latest", results=results, **host.settings)
    for table in ("scores", "leaderboard"):
        query = f"uplift_{table} order by all"
        assert_frame_equal(host.frame(f"from dev.{query}"), host.frame(f"from {query}"))
    assert len(host.rows("from dev.uplift_readout")) == 2
    assert_kept(host, before)
    assert (host.output / "report.html").read_text() == report


def test_the_host_s_models_get_duckdb_s_settings_as_the_profile_has_them(host):
    profile = yaml.safe_load((host.folder / "profiles.yml").read_text())
    profile["uplift"]["outputs"]["duckdb"]["config_options"] |= {
        "threads": 7,
        "memory_limit": "300MB",
    }
    host.write("profiles.yml", yaml.safe_dump(profile))
    settings = "select current_setting('threads') as threads"
    host.configure(models={"shop": {"+materialized": "table"}})
    for name in ("plan", "scores", "send_list"):
        host.write(f"models/after_{name}.sql", f"{settings} -- {{{{ ref('uplift_{name}') }}}}\n")
    host.run(campaign="spring", **host.settings)
    threads = [host.value(f"from after_{name}") for name in ("plan", "scores", "send_list")]
    assert threads == [2, 7, 7]


def test_a_campaign_runs_on_ducklake(host):
    """The extension can be installed without DuckDB's own servers only for an earlier DuckDB."""
    older = host.folder / "older"
    packages = ["duckdb==1.5.5", "duckdb-extension-ducklake==1.5.5"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--target", older, *packages], check=True
    )
    (extension,) = older.rglob("ducklake.duckdb_extension")
    lake = {"path": f"ducklake:{host.folder}/lake.ducklake", "alias": "lake"}
    target = {
        "type": "duckdb",
        "extensions": [str(extension)],
        "attach": [lake],
        "database": "lake",
    }
    target["config_options"] = {"extension_directory": str(older / "installed")}
    host.write(
        "profiles.yml", yaml.safe_dump({"uplift": {"target": "lake", "outputs": {"lake": target}}})
    )
    host.environment["PYTHONPATH"] = str(older)

    def run(**settings):
        done = subprocess.run(
            **host.process("run", **host.settings | settings),
            cwd=host.folder,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout

    run(campaign="spring")
    sent = pd.read_csv(host.output / "send_spring.csv").client_id
    run(results=host.save(respond(CLIENTS, CLIENTS.id.isin(sent)), "results.parquet"))
    with duckdb.connect(host.output / "uplift.duckdb", read_only=True) as copy:
        counts = [
            len(copy.table(f"uplift_{name}")) for name in ("assignments", "models", "readout")
        ]
    assert counts == [3000, 2, 2]
