"""Events from a host's own models, and from files with drafted settings."""

import json

import duckdb
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from dbt_uplift.guess import guess_settings
from tests import raw_events as raw
from tests.host import Host
from tests.raw_events import (
    AS_OF,
)

pytestmark = pytest.mark.slow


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
