"""Features from raw events: `python -m benchmarks.events [shop] [scale] [whole] [featuretools]`."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from benchmarks.harness import CACHE, fresh_project, measure, print_table, print_usage
from benchmarks.peers.events import AS_OF, DEPARTMENTS
from benchmarks.size import sized
from tests.project import ROOT, Project
from tests.shop import earnings

PEERS = ROOT / "benchmarks" / "peers" / "events.py"
FEATURETOOLS = str(ROOT / ".venv" / "featuretools" / "bin" / "python")
MEMORY = os.environ.get("UPLIFT_MEMORY", "1GB")
CLIENTS = sized((100_000, 1_000_000), (3_000,))


def generate(clients: int, send_times: int = 4) -> Path:
    """One send and 50 events for each client, over two years and in order of time."""
    folder = CACHE / f"events_{clients}_{send_times}"
    if (folder / "clients.parquet").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    end, seconds = f"timestamp '{AS_OF}'", 730 * 86400

    def events(salt: int, rows: int, more: str = "") -> str:
        # Some clients are many times as active as others. No event is at midnight.
        return f"""select
            floor({clients} * power(hash(8 * i + {salt}) / 2e0 ** 64, 1.5))::bigint as client_id,
            {end} - to_seconds(({rows} - i) * {seconds} // {rows} + 0.5) as happened_at {more}
            from range({rows}) t(i)"""

    of_orders = f""", round(5 + hash(8 * i + 1) % 5000 / 100, 2) as margin,
        {DEPARTMENTS}[1 + (hash(8 * i + 2) % 5)::int] as department"""
    tables = {
        "orders": events(5, 20 * clients, of_orders),
        "visits": events(6, 30 * clients),
        "sends": f"""select i as client_id, if(hash(8 * i + 3) % 2 = 0, 'voucher', 'none') as offer,
            {end}
            - to_days(20 + (hash(8 * i + 4) % {send_times})::int * 120 // {send_times}) as sent_at
            from range({clients}) t(i)""",
        "clients": f"select i as client_id from range({clients}) t(i)",
    }
    for name, query in tables.items():
        duckdb.connect().execute(f"copy ({query}) to '{folder / name}.parquet'")
    return folder


def settings_for(folder: Path) -> dict[str, Any]:
    feeds = {
        name: {"input": f"{folder / name}.parquet", "at": "happened_at"}
        for name in ("orders", "visits")
    }
    feeds["orders"] |= {"amounts": ["margin"], "categories": ["department"]}
    return {
        **{"history": folder / "sends.parquet", "clients": folder / "clients.parquet"},
        **{"id": "client_id", "treatment": "offer", "control": "none", "sent_at": "sent_at"},
        **{"events": feeds, "as_of": AS_OF, "outcome": "orders", "window_days": 14},
        "revenue": "orders.margin",
    }


def ours(project: Project, folder: Path) -> dict[str, float]:
    usage = measure(
        **project.process("run", "-s", "+uplift_event_features", **settings_for(folder))
    )
    results = json.loads((project.folder / "target/run_results.json").read_text())["results"]
    seconds = {each["unique_id"].split(".")[-1]: each["execution_time"] for each in results}
    return {
        "feature query, s": seconds["uplift_event_features"],
        "with input checks, s": sum(seconds.values()),
        "with dbt's start, s": usage.seconds,
        "GB": usage.gigabytes,
    }


def peer(python: str, name: str, folder: Path) -> dict[str, float]:
    usage = measure([python, PEERS, name, folder, MEMORY])
    return {
        f"{name}, s": float((folder / "seconds.txt").read_text()),
        f"{name}, GB": usage.gigabytes,
    }


def check_same(project: Project, before: str, theirs: str) -> None:
    """No time counts unless every feature agrees. A peer may have NULL for a count or sum of 0."""
    with duckdb.connect(project.warehouse) as connection:
        connection.execute(before).fetchall()
        names = connection.table("uplift_event_features").columns[2:]
        differs = " or ".join(
            f"abs(coalesce(a.{name}, 0) - coalesce(b.{name}, 0)) > 1e-6" for name in names
        )
        both = f"uplift_event_features a full join {theirs} b using (client_id, as_of)"
        if rows := connection.sql(f"from {both} where {differs} limit 3").fetchall():
            raise AssertionError(f"The features differ: {rows}")


def scale() -> None:
    rows = {}
    for clients in CLIENTS:
        folder = generate(clients)
        with fresh_project() as project:
            rows[f"{clients:,}"] = ours(project, folder)
            for name in ("plain", "sorted"):  # the second has our trick of sorting the events
                rows[f"{clients:,}"] |= peer(sys.executable, name, folder)
            check_same(project, f"attach '{folder}/by_hand.duckdb'", "by_hand.features")
    print_table("Against a hand-written query, by clients", pd.DataFrame(rows).T)


def whole() -> None:
    with fresh_project() as project:
        usage = measure(**project.process("run", **settings_for(generate(CLIENTS[-1]))))
    print_usage("From 50M events to the report", {"dbt run": usage})


def featuretools() -> None:
    rows = {}
    for clients, send_times in sized([(100_000, 4), (10_000, 120)], [(3_000, 4)]):
        folder = generate(clients, send_times)
        with fresh_project() as project:
            measured = ours(project, folder) | peer(FEATURETOOLS, "featuretools", folder)
            rows[f"{clients:,} clients, {send_times} send times"] = measured
            check_same(project, "select 1", f"'{folder}/featuretools.parquet'")
    print_table("Against Featuretools", pd.DataFrame(rows).T)


def shop() -> None:
    rows = {}
    for seed in sized((1, 2, 3), (1,)):
        with fresh_project() as project:
            rows[f"seed {seed}"] = earnings(project, demo_seed=seed)
    table = pd.DataFrame(rows).T
    print_table("The shop's true profit", table.assign(ratio=table.events / table.drivers))


def main(*names: str) -> None:
    for part in (shop, scale, whole, featuretools):
        if not names or part.__name__ in names:
            part()


if __name__ == "__main__":
    main(*sys.argv[1:])
