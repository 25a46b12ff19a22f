"""PostgreSQL as source and destination, set up as docs/warehouses.md says."""

import json
import re
from importlib.resources import files

import duckdb
import pytest
import yaml
from pandas.testing import assert_frame_equal

from dbt_uplift.outputs.write_back import TABLES, Destination
from tests import raw_events
from tests.campaigns import campaign, people, respond, true_uplift
from tests.exports import Case
from tests.host import Host
from tests.invariants import assert_sound
from tests.project import ROOT
from tests.user_project import shell

pytestmark = pytest.mark.postgres

PAGE = (ROOT / "docs/warehouses.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)```", PAGE, re.S | re.M)
CLIENTS = people(8000, seed=1, first_id=10_001)


@pytest.fixture
def host(server, tmp_path, monkeypatch):
    """Its extension comes from a package, so that nothing is downloaded."""
    monkeypatch.setenv("PGPASSWORD", server.password)
    monkeypatch.chdir(tmp_path)
    config = {"extension_directory": str(tmp_path / "extensions")}
    folder = files("duckdb_extension_postgres_scanner") / f"extensions/v{duckdb.__version__}"
    with duckdb.connect(config=config) as connection:
        connection.install_extension(str(folder / "postgres_scanner.duckdb_extension"))

    host = Host(tmp_path)
    written = {block.split()[1]: yaml.safe_load(block) for kind, block in BLOCKS if kind == "yaml"}
    target = written["profiles.yml"]["uplift"]["outputs"]["duckdb"]
    target["config_options"] |= config
    target["attach"][0]["path"] = server.address
    host.configure(**written.pop("dbt_project.yml"))
    for name, content in written.items():
        host.write(name, yaml.safe_dump(content))
    server.execute("drop schema if exists marketing cascade")
    server.load("history", campaign(8000))
    server.load("clients", CLIENTS)
    return host


def written(server):
    order = "order by client_id, offer"
    return {name: server.frame(f"select * from marketing.{name} {order}") for name in TABLES}


def assert_same(found, expected):
    for name in TABLES:
        assert_frame_equal(found[name], expected[name], check_exact=True)


def assert_written_back(server, host):
    for name, found in written(server).items():
        expected = host.rows(f"select {', '.join(found)} from {name} order by client_id, offer")
        assert found.astype(object).where(found.notna(), None).to_dict("records") == expected


def assert_no_password(server, host, printed):
    assert server.password not in printed
    for path in host.folder.rglob("*"):
        assert not path.is_file() or server.password.encode() not in path.read_bytes(), path


def test_the_documented_campaign(server, host):
    printed = ""
    for kind, block in BLOCKS:
        if kind == "sql":
            assert len(server.frame(block))
        elif kind == "sh":
            if "uplift_results" in block:
                sent = server.frame("select client_id from marketing.uplift_send_list").client_id
                server.load("results", respond(CLIENTS, CLIENTS.id.isin(sent), seed=2))
            printed += shell(block, host.folder)
            assert_written_back(server, host)

    audience = host.frame("from uplift_assignments where role in ('target', 'holdout')")
    truth = true_uplift(CLIENTS)[CLIENTS.id.isin(audience.client_id.astype(int))].mean()
    readout = host.row("from uplift_readout where target = 'outcome'")
    assert readout["low"] < truth < readout["high"]
    assert host.value("select count(*) from uplift_models") == 2
    assert_sound(host)

    case = Case(host, {}, "")
    case.assert_scored(server.frame(case.sql("postgres")))
    assert "source('crm', 'clients')" in case.sql("postgres", prefix="dbt_")
    recipe = next(block for _, block in BLOCKS if "prepare" in block)
    prepare, execute = re.sub("<.*>", lambda _: case.sql("postgres"), recipe).rsplit("\n\n", 1)
    with server.connect() as connection:
        connection.execute(prepare)
        (one,) = connection.execute(execute.replace("42", "10042")).fetchall()
    assert one[2] == pytest.approx(
        host.value("select uplift from uplift_scores where client_id = 10042"), abs=1e-7
    )
    assert_no_password(server, host, printed + shell("dbt debug", host.folder))


def test_a_run_is_written_whole_or_not_at_all(server, host, monkeypatch):
    host.run(baselines=[])
    server.execute("create view marketing.mine as select client_id from marketing.uplift_audience")
    before, replace, seen = written(server), Destination.replace, []
    again = {"model": "latest", "send_cost": 0.5, "campaign": "spring", "max_clients": 100}

    def watched(*arguments):
        replace(*arguments)
        seen.append(written(server))

    monkeypatch.setattr(Destination, "replace", watched)
    server.execute("alter table marketing.uplift_send_list add constraint never check (false)")
    message = host.refusal(**again)
    assert "is as it was" in message and "never" in message
    assert (host.output / "send_spring.csv").exists()
    assert_same(written(server), before)

    server.execute("alter table marketing.uplift_send_list drop constraint never")
    host.retarget(**again)
    assert len(seen) == 2 + 3
    for meanwhile in seen:
        assert_same(meanwhile, before)
    assert_written_back(server, host)
    assert len(server.frame("select * from marketing.mine")) == 100

    monkeypatch.setattr(Destination, "replace", replace)
    server.execute("alter table clients alter id type uuid using md5(id::text)::uuid")
    assert "depend" in host.refusal(model="latest")
    server.execute("drop view marketing.mine")
    host.retarget(model="latest")
    assert_written_back(server, host)

    before, warehouse = written(server), host.warehouse.read_bytes()
    profile = host.folder / "profiles.yml"
    given = profile.read_text()
    profile.write_text(given.replace("uplift.duckdb", "dev.duckdb"))
    assert "which this warehouse did not write" in host.refusal()
    profile.write_text(given.replace("user=uplift", f"user=uplift password={server.password}"))
    server.stop()
    try:
        printed = shell("dbt run", host.folder, succeeds=False)
    finally:
        server.start()
        profile.write_text(given)
    assert '"crm" cannot be attached' in printed and "Connection refused" in printed, printed
    assert "Traceback" not in printed, printed
    assert host.warehouse.read_bytes() == warehouse
    assert_same(written(server), before)
    assert_no_password(server, host, printed + message)


def test_a_destination_that_cannot_take_the_run_is_refused_before_it(server, host):
    server.execute("create schema marketing; create table marketing.uplift_scores as select 1 as n")
    assert "which this warehouse did not write" in host.refusal()
    assert server.frame("select * from marketing.uplift_scores").n.tolist() == [1]
    assert "It has: crm." in host.refusal(write_to="marketing")

    server.execute(f"create user reader password '{server.password}' in role pg_read_all_data")
    profile = host.folder / "profiles.yml"
    profile.write_text(profile.read_text().replace("user=uplift", "user=reader"))
    assert "permission denied" in host.refusal(write_to="crm.public")
    assert not host.rows("from duckdb_tables() where table_name = 'uplift_models'")


def test_events_are_sources_too(server, host):
    tables = raw_events.shop()
    for name, rows in tables.items():
        server.load(name, rows)
    source = {"name": "crm", "database": "crm", "schema": "public"}
    source["tables"] = [{"name": name} for name in tables]
    host.write("models/sources.yml", json.dumps({"sources": [source]}))
    host.configure()
    events = {name: feed | {"input": ["crm", name]} for name, feed in raw_events.EVENTS.items()}
    inputs = {"history": ["crm", "history"], "clients": ["crm", "clients"], "events": events}
    host.run(
        **raw_events.SETTINGS | inputs,
        **{"features": ["is_even"], "campaign": "june", "write_to": "crm.marketing"},
    )
    assert_written_back(server, host)
    assert len(written(server)["uplift_send_list"]) > 100
    assert_sound(host)
