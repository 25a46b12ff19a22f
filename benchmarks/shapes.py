"""The weekly job in other shapes, each timed as a whole process."""

import time
from dataclasses import asdict
from pathlib import Path

import duckdb
import pandas as pd

from benchmarks import weekly_data
from benchmarks.harness import CACHE, Usage, fresh_project, measure, print_table
from benchmarks.speed import SETTINGS

NOISE = ", ".join(f"(hash(client_id, {i}) % 10000 / 100)::float as noise_{i}" for i in range(290))
TEN_OFFERS = "* replace (if(arm = 0, 0, 1 + hash(client_id) % 10) as arm)"

# The history's columns, the clients' columns, the share of the rows, and the file type.
SHAPES = {
    "weekly job": ("*", "*", 1, "parquet"),
    "300 features": (f"*, {NOISE}", f"*, {NOISE}", 1, "parquet"),
    "a category of 100,000 levels": (
        *["*, 's' || hash(client_id) % 100000 as shop"] * 2,
        1,
        "parquet",
    ),
    "10 offers": (TEN_OFFERS, "*", 1, "parquet"),
    "CSV input": ("*", "*", 1, "csv"),
    "text ids": (*["* replace (md5(client_id::varchar) as client_id)"] * 2, 1, "parquet"),
}


def main() -> None:
    measured = {name: time_shape(name) for name in SHAPES}
    with fresh_project() as project:
        settings = SETTINGS | {
            "history": weekly_data.history(1),
            "clients": weekly_data.clients(20),
        }
        # This budget buys an audience of about 10M.
        run = project.process("run", budget=37_000_000, **settings)
        name = "20M clients under a budget"
        measured[name] = measure(**run)
        print(f"\nThe audience holds {project.value('select count(*) from uplift_audience'):,}.")
        run = project.process(
            "run", "--select", "tag:uplift_targeting", budget=5_000_000, **settings
        )
        measured["then a change of budget alone"] = measure(**run)
        print(f"The top 1,000 of 20M on the published file take {time_top(project.output):.2f} s.")
    print_table("Shapes", pd.DataFrame({name: asdict(usage) for name, usage in measured.items()}).T)


def time_shape(name: str) -> Usage:
    with fresh_project() as project:
        return measure(**project.process("run", **shape_files(name) | SETTINGS))


def shape_files(name: str) -> dict[str, Path]:
    history, clients, share, suffix = SHAPES[name]
    sources = {
        "history": (weekly_data.history(1), history, 1),
        "clients": (weekly_data.clients(5), clients, 5),
    }
    files = {}
    for role, (source, columns, millions) in sources.items():
        files[role] = CACHE / f"{role} - {name}.{suffix}"
        if not files[role].exists():
            rows = f"select {columns} from '{source}' where client_id < {share * millions * 1e6}"
            duckdb.connect().execute(f"copy ({rows}) to '{files[role]}'")
    return files


def time_top(output: Path) -> float:
    start = time.perf_counter()
    with duckdb.connect(output / "uplift.duckdb", read_only=True) as published:
        published.sql("from uplift_scores order by profit_uplift desc limit 1000").fetchall()
    return time.perf_counter() - start
