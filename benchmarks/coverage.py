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

CAMPAIGNS = 200
ROWS = 8000
POPULATION = 50_000


def main() -> None:
    designs = [
        (seed, seed % 2 == 0, has_effect)
        for has_effect in (True, False)
        for seed in range(CAMPAIGNS)
    ]
    results = pd.DataFrame(Parallel(-1)(delayed(one_campaign)(*design) for design in designs))
    shares = results.groupby(["effect", "assignment"]).mean()
    overall = results.drop(columns="assignment").assign(assignment="both")
    shares = pd.concat([shares, overall.groupby(["effect", "assignment"]).mean()]).sort_index()
    print_table(
        f"Share of {CAMPAIGNS} campaigns with an effect, and of {CAMPAIGNS} without", shares
    )


def one_campaign(seed: int, targeted: bool, has_effect: bool) -> dict[str, object]:
    """The Qini judged is that of the evaluated model, as fitted on the training rows."""
    scenario = demo(1000 + seed, ROWS, POPULATION, targeted=targeted, has_effect=has_effect)
    truth = scenario.uplift[:, 0]
    with fresh_project() as project:
        project.dbt(
            "run",
            "--select",
            "+uplift_leaderboard +uplift_effects +uplift_client_features",
            history=project.save(scenario.history[[*scenario.features, "arm", "outcome"]]),
            clients=project.save(scenario.clients, "clients.parquet"),
            baselines=[],
            **ROLES,
        )
        effect, ranking = project.row("from uplift_effects"), project.row("from uplift_leaderboard")
        training = loads(project.value("select training from uplift_fit"), Training)
        clients = pa.Table.from_pandas(
            project.frame("from uplift_client_features order by client_id")
        )
    qini = reference.qini(training.heldout(features(clients))["auto"].uplift[:, 0], truth)
    return {
        "effect": "some" if has_effect else "none",
        "assignment": "targeted" if targeted else "randomised",
        "effect held": effect["low"] <= truth.mean() <= effect["high"],
        "Qini held": ranking["qini_low"] - 1e-12 <= qini <= ranking["qini_high"] + 1e-12,
        "beats random": ranking["beats_random"],
    }
