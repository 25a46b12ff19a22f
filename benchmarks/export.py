"""The demo's model as SQL: clients a second, and the time for one client beside causalml's."""

import subprocess
import timeit
from collections.abc import Callable
from itertools import count
from typing import Any

import duckdb
import numpy as np
import pandas as pd

from benchmarks.harness import fresh_project, print_table
from benchmarks.peers import PYTHON
from benchmarks.size import sized
from dbt_uplift.planning.settings import DEMO
from tests.exports import COLUMNS, Case
from tests.postgres.server import postgres_server
from tests.project import ROOT, Project

CLIENTS = sized(200_000, 3_000)


def median(action: Callable[[], Any], repeat: int) -> float:
    return float(np.median(timeit.repeat(action, number=1, repeat=repeat)))


def timed(connection: Any, sql: str, ids: list[Any], repeat: int) -> dict[str, float]:
    """Both engines take the same statements. Each call scores another client, and fetches it."""
    counts = ", ".join(f"max(cast({name} as float8))" for name in COLUMNS[2:-1])
    everyone = f"select {counts}, bool_and(supported) from ({sql}) as scores"
    seconds = median(lambda: connection.execute(everyone).fetchall(), 3)

    connection.execute("alter table clients rename to people")
    connection.execute("create unique index by_id on people (client_id)")
    connection.execute("analyze people")
    chosen = "select * from people where client_id = $1"
    connection.execute(f"prepare score as with clients as ({chosen})\n{sql}")
    calls = count()
    one = median(
        lambda: connection.execute(f"execute score({ids[next(calls)]!r})").fetchall(), repeat
    )
    return {"clients a second": len(ids) / seconds, "ms for one client": 1000 * one}


def peer(project: Project) -> list[float]:
    history = project.frame(
        f"""select client_id, {", ".join(DEMO["features"])}, (offer <> 'none')::int as arm,
            booked::int as outcome, revenue::double as revenue, voucher_cost::double as cost
        from uplift_demo_history"""
    )
    command = [PYTHON, "-m", "benchmarks.peers.one_client", project.save(history)]
    printed = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    return [1000 * float(seconds) for seconds in printed.split()[-2:]]


def main() -> None:
    with fresh_project() as project, postgres_server() as server:
        query = f"select client_id, {', '.join(DEMO['features'])} from uplift_demo_clients"
        case = Case.run(project, "duckdb", query, demo_clients=CLIENTS, baselines=[])
        clients, rows = case.clients, {}
        ids = np.random.default_rng(0).permutation(clients["client_id"]).tolist()
        with duckdb.connect() as connection:
            connection.from_arrow(clients).create("clients")
            rows["DuckDB"] = timed(connection, case.sql("duckdb"), ids, 50)
        server.load("clients", clients)
        with server.connect() as connection:
            connection.execute("set jit = off")
            rows["PostgreSQL"] = timed(connection, case.sql("postgres"), ids, 3000)
        for name, ms in zip(["uplift", "uplift and profit"], peer(project), strict=True):
            rows[f"causalml's X-learner: {name}"] = {"ms for one client": ms}
    print_table(f"The demo's model as SQL, on {CLIENTS:,} clients", pd.DataFrame(rows).T)
