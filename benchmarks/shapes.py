"""The weekly job in other shapes, each timed as a whole process."""

import time
from pathlib import Path

import duckdb

from benchmarks import weekly_data
from benchmarks.harness import CACHE, fresh_project, measure, print_usage
from benchmarks.size import sized
from benchmarks.speed import RETARGET, SETTINGS

WIDE = "*, " + ", ".join(
    f"(hash(client_id, {i}) % 10000 / 100)::float as noise_{i}" for i in range(sized(290, 2))
)
SHOPS = "*, 's' || hash(client_id) % 100000 as shop"
TEXT_IDS = "* replace (md5(client_id::varchar) as client_id)"
TEN_OFFERS = f"* replace (if(arm = 0, 0, 1 + hash(client_id) % {sized(10, 2)}) as arm)"

# The history's columns, the clients' columns, and the file type.
SHAPES = {
    "weekly job": ("*", "*", "parquet"),
    "300 features": (WIDE, WIDE, "parquet"),
    "a category of 100,000 levels": (SHOPS, SHOPS, "parquet"),
    "10 offers": (TEN_OFFERS, "*", "parquet"),
    "CSV input": ("*", "*", "csv"),
    "text ids": (TEXT_IDS, TEXT_IDS, "parquet"),
}
THEN = {
    "300 features": ("freeze them, with exploration", {"campaign": "spring", "explore": 0.05}),
    "10 offers": ("give them a budget", {"budget": 5_000_000}),
}
BUDGET_FOR_10M = 37_000_000


def main() -> None:
    measured = {}
    for name in sized(list(SHAPES), list(THEN)):
        settings = shape_files(name) | SETTINGS
        with fresh_project() as project:
            measured[name] = measure(**project.process("run", **settings))
            if name in THEN:
                step, more = THEN[name]
                measured[f"then {step}"] = measure(**project.process(*RETARGET, **settings | more))
    print_usage("Shapes", measured)
    time_campaign()


def shape_files(name: str) -> dict[str, Path]:
    history, clients, suffix = SHAPES[name]
    sources = {
        "history": (weekly_data.history(1), history),
        "clients": (weekly_data.clients(5), clients),
    }
    files = {role: CACHE / f"{role} - {name}.{suffix}" for role in sources}
    for role, (source, columns) in sources.items():
        if not files[role].exists():
            duckdb.connect().execute(f"copy (select {columns} from '{source}') to '{files[role]}'")
    return files


def time_campaign() -> None:
    settings = SETTINGS | {"history": weekly_data.history(1), "clients": weekly_data.clients(20)}
    with fresh_project() as project:
        measured = {
            "train and score under a budget": measure(
                **project.process("run", budget=BUDGET_FOR_10M, **settings)
            )
        }
        audience = project.value("select count(*) from uplift_audience")
        settings["budget"] = 5_000_000
        measured["change the budget alone"] = measure(**project.process(*RETARGET, **settings))
        measured["freeze the campaign"] = measure(
            **project.process(*RETARGET, campaign="spring", **settings)
        )
        print_usage(f"20M clients, with a first audience of {audience:,}", measured)
        print(f"\nThe top 1,000 on the published file take {time_top(project.output):.2f} s.")


def time_top(output: Path) -> float:
    start = time.perf_counter()
    with duckdb.connect(output / "uplift.duckdb", read_only=True) as published:
        published.sql("from uplift_scores order by profit_uplift desc limit 1000").fetchall()
    return time.perf_counter() - start
