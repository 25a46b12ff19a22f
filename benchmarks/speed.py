"""Whole-process time and peak memory of plain `dbt run`, with the peer in the same run."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import peers, weekly_data
from benchmarks.harness import MONEY, ROLES, Usage, fresh_project, measure, print_table, print_usage
from tests.project import Project

SETTINGS = ROLES | MONEY | {"id": "client_id"}
RETARGET = ("run", "--select", "tag:uplift_targeting")


def main() -> None:
    history, clients, many, most = weekly_data.history(1), *map(weekly_data.clients, (5, 20, 50))
    large = SETTINGS | {"history": weekly_data.history(10), "clients": most}
    warm_up()

    measured = {}
    with fresh_project() as project:
        measured["dbt parse"] = measure(**project.process("parse"))
    with fresh_project() as project:
        measured["demo"] = measure(**project.process("run"))
        measured["demo, another budget"] = measure(**project.process(*RETARGET, budget=5000))

    with fresh_project() as project:
        measured["weekly job"] = measure(
            **project.process("run", history=history, clients=clients, **SETTINGS)
        )
        measured["weekly job, causalml"] = peer(project, clients, history)
        print_table("RMSE on the weekly job's first million clients", weekly_errors(project))
        measured["20M from a stored model"] = measure(
            **project.process("run", model="latest", clients=many)
        )
        measured["20M from a stored model, causalml"] = peer(project, many)

    with fresh_project() as project:
        measured["10M history, 50M clients"] = measure(**project.process("run", **large))
        measured["10M history, 5M clients, causalml"] = peer(project, clients, large["history"])
        print_table("RMSE with a history of 10M rows", weekly_errors(project))
        measured["dbt test on that warehouse"] = measure(**project.process("test", **large))

    print_usage("Whole processes", measured)
    pairs = [
        ("weekly job, causalml", "weekly job"),
        ("20M from a stored model, causalml", "20M from a stored model"),
        ("10M history, 50M clients", "weekly job"),
        ("demo", "dbt parse"),
        ("demo, another budget", "dbt parse"),
    ]
    ratios = {
        f"{one} / {other}": measured[one].seconds / measured[other].seconds for one, other in pairs
    }
    print_table("Ratios of time", pd.Series(ratios, name="ratio").to_frame())


def warm_up() -> None:
    """So that neither side pays for compiling its libraries or first reading them from disk."""
    with fresh_project() as project:
        measure(**project.process("run"))
    measure(args=[peers.PYTHON, "-c", "import benchmarks.peers.weekly"])


def peer(project: Project, *files: Path) -> Usage:
    return measure(args=[peers.PYTHON, "-m", "benchmarks.peers.weekly", project.folder, *files])


def weekly_errors(project: Project) -> pd.DataFrame:
    truth, errors = weekly_data.million_clients(0), {}
    sources = {"dbt-uplift": "uplift_scores", "causalml": f"'{project.folder}/peer_scores.parquet'"}
    for name, source in sources.items():
        first = f"client_id < {weekly_data.MILLION}"
        scores = project.frame(f"from {source} where {first} order by client_id")
        errors[name] = {
            column: np.sqrt(np.mean((scores[column] - getattr(truth, column)[:, 0]) ** 2))
            for column in ("uplift", "profit_uplift")
        }
    return pd.DataFrame(errors)
