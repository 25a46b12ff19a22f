"""How often the 95% intervals hold the truth, over simulated campaigns run through dbt."""

import pandas as pd
import pyarrow as pa
from joblib import Parallel, delayed

from benchmarks.demo import demo
from benchmarks.harness import ROLES, fresh_project, print_table
from dbt_uplift.learning.fitted import Training
from dbt_uplift.learning.storage import loads
from dbt_uplift.steps.arrays import features
from tests import reference
from tests.project import Project

WITH_EFFECT, WITHOUT_EFFECT = 100, 100
ROWS = 8000
POPULATION = 50_000
CAMPAIGNS_PER_PROJECT = 25  # a project parses once, which saves half the time


def main() -> None:
    starts = range(0, WITH_EFFECT + WITHOUT_EFFECT, CAMPAIGNS_PER_PROJECT)
    results = pd.concat(Parallel(-1)(delayed(campaigns_from)(start) for start in starts))
    results = pd.concat([results, results.assign(assignment="both")])
    groups = results.groupby(["effect", "assignment"])
    print_table("Coverage", groups.mean().assign(campaigns=groups.size()))


def campaigns_from(start: int) -> pd.DataFrame:
    with fresh_project() as project:
        seeds = range(start, start + CAMPAIGNS_PER_PROJECT)
        return pd.DataFrame(one_campaign(project, seed) for seed in seeds)


def one_campaign(project: Project, seed: int) -> dict[str, object]:
    """The Qini judged is that of the evaluated model, as fitted on the training rows."""
    targeted, has_effect = seed % 2 == 0, seed < WITH_EFFECT
    scenario = demo(1000 + seed, ROWS, POPULATION, targeted=targeted, has_effect=has_effect)
    truth = scenario.uplift[:, 0]
    project.dbt(
        "run",
        "--select",
        "+uplift_effects +uplift_leaderboard +uplift_clients",
        history=project.save(scenario.history[[*scenario.features, "arm", "outcome"]]),
        clients=project.save(scenario.clients, "clients.parquet"),
        baselines=[],
        **ROLES,
    )
    effect, ranking = project.row("from uplift_effects"), project.row("from uplift_leaderboard")
    training = loads(project.value("select training from uplift_fit"), Training)
    clients = pa.Table.from_pandas(project.frame("from uplift_clients order by client_id"))
    qini = reference.qini(training.heldout(features(clients))["auto"].uplift[:, 0], truth)
    return {
        "effect": "some" if has_effect else "none",
        "assignment": "targeted" if targeted else "randomised",
        "effect held": effect["low"] <= truth.mean() <= effect["high"],
        "Qini held": ranking["qini_low"] - 1e-12 <= qini <= ranking["qini_high"] + 1e-12,
        "beats random": ranking["beats_random"],
    }
