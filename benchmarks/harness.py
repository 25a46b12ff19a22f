"""Running the product and other programs, and printing what was measured."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from benchmarks.simulation import Scenario
from benchmarks.size import sized
from tests.project import ROOT, Project

CACHE = ROOT / "target" / sized("benchmarks", "tiny benchmarks")
ROLES = {"treatment": "arm", "outcome": "outcome", "features": "all"}
MONEY = {"revenue": "revenue", "cost": "cost"}

# Linux starts a child's peak memory at its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Usage:
    seconds: float
    gigabytes: float


@contextmanager
def fresh_project() -> Iterator[Project]:
    with TemporaryDirectory() as folder:
        yield Project(Path(folder))


def run_scenario(project: Project, scenario: Scenario, *arguments: str) -> None:
    """`dbt run` at default settings."""
    project.dbt(
        "run",
        *arguments,
        history=project.save(scenario.history),
        clients=project.save(scenario.clients, "clients.parquet"),
        **ROLES | (MONEY if "revenue" in scenario.history else {}),
    )


def measure(args: list[Any], env: dict[str, str] | None = None) -> Usage:
    """A whole process, from its start to its exit."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", LAUNCHER, *args],
        env=env,
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(done.stdout[-3000:] + done.stderr[-3000:])
    return Usage(seconds, int(done.stdout.split()[-1]) * 1024 / 1e9)


def print_usage(title: str, measured: dict[str, Usage]) -> None:
    print_table(title, pd.DataFrame({name: asdict(usage) for name, usage in measured.items()}).T)


def print_table(title: str, table: pd.DataFrame) -> None:
    print(f"\n## {title}\n\n{table.to_markdown(floatfmt='.3g')}", flush=True)
