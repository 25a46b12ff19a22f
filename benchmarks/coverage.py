"""How often the 95% intervals hold the truth, over simulated campaigns run through dbt."""

from collections.abc import Iterator
from copy import copy

import numpy as np
import pandas as pd
import pyarrow as pa
from joblib import Parallel, delayed

from benchmarks.demo import demo
from benchmarks.harness import MONEY, ROLES, fresh_project, print_table
from benchmarks.simulation import Scenario
from dbt_uplift.learning.fitted import Training
from dbt_uplift.learning.storage import loads
from dbt_uplift.planning.settings import Settings
from dbt_uplift.steps.arrays import features
from dbt_uplift.targeting.proof import Proof
from tests import reference
from tests.project import Project

CAMPAIGNS = 200  # of each kind
ROWS, CLIENTS = 8000, 10_000
CAMPAIGNS_PER_PROJECT = 20  # a project parses once, which saves a third of the time
KINDS = ["an effect", "no effect, randomised", "no effect, targeted"]
# With no gate, every campaign's audience is judged. The gate is then applied to the same proof.
RUN = ("run", "--select", "+uplift_policies +uplift_audience")
SETTINGS = {"id": "id", "eligible": "consent", "confidence": 0}

Result = dict[str, object]


def main() -> None:
    starts = range(0, CAMPAIGNS, CAMPAIGNS_PER_PROJECT)
    batches = Parallel(-1)(delayed(batch)(kind, start) for kind in KINDS for start in starts)
    groups = pd.concat(batches).groupby(["campaigns", "list"], sort=False)
    print_table("Coverage", groups.mean().assign(number=groups.size()))


def batch(kind: str, start: int) -> pd.DataFrame:
    with fresh_project() as project:
        seeds = range(start, start + CAMPAIGNS_PER_PROJECT)
        return pd.DataFrame(row for seed in seeds for row in one_campaign(project, kind, seed))


def one_campaign(project: Project, kind: str, seed: int) -> Iterator[Result]:
    """An effect is judged in profit. A useless offer is free, so nothing but chance is against it."""
    has_effect = kind == "an effect"
    targeted = seed % 2 == 0 if has_effect else kind.endswith("targeted")
    seed += 1000 * (1 + KINDS.index(kind))
    scenario = demo(seed, ROWS, CLIENTS, targeted=targeted, has_effect=has_effect)
    columns = [*scenario.features, "arm", "outcome", *(MONEY if has_effect else ())]
    history = project.save(scenario.history[columns].reset_index(names="id"))
    truth = (scenario.profit_uplift if has_effect else scenario.uplift)[:, 0]  # type: ignore[index]
    # It keeps its own parse, as its settings differ.
    stored = copy(project)
    stored.environment = project.environment | {"DBT_TARGET_PATH": str(project.folder / "stored")}

    for name, listed in lists(scenario, seed).items() if has_effect else [("whole", None)]:
        listed = scenario.clients.assign(consent=True) if listed is None else listed
        clients = project.save(listed.reset_index(names="id"), "clients.parquet")
        result: Result = {"campaigns": kind, "list": name}
        if name == "whole":
            roles = ROLES | (MONEY if has_effect else {})
            project.dbt(*RUN, history=history, clients=clients, baselines=[], **roles | SETTINGS)
            result |= of_the_model(project, scenario, truth)
        else:
            stored.dbt(*RUN, model="latest", clients=clients, **SETTINGS)
        yield result | of_the_audience(project, truth)


def lists(scenario: Scenario, seed: int) -> dict[str, pd.DataFrame | None]:
    """In both, the clients whom the offer moves most are rarer than they were."""
    clients = scenario.clients
    consent = (clients.channel != "paid_search") | (clients.tenure_days > 1500)
    stays = np.exp(-clients.price_sort_used - clients.lead_time / 100) * np.where(consent, 1, 0.6)
    drifted = clients[np.random.default_rng(seed).random(len(clients)) < stays]
    return {
        "whole": None,
        "partly eligible": clients.assign(consent=consent),
        "drifted": drifted.assign(consent=True),
    }


def of_the_model(project: Project, scenario: Scenario, truth: np.ndarray) -> Result:
    """The true Qini is the mean of those of the models that were judged."""
    effect = project.row("from uplift_effects where target = 'outcome'")
    ranking = project.row("from uplift_leaderboard order by target desc limit 1")
    training = loads(project.value("select training from uplift_fit"), Training)
    clients = features(pa.table(project.frame("from uplift_clients order by client_id")))
    field = "profit_uplift" if ranking["target"] == "profit" else "uplift"
    qinis = [
        reference.qini(getattr(training.heldout(clients, fold)["auto"], field)[:, 0], truth)
        for fold in range(len(training.heldout_models))
    ]
    return {
        "effect held": effect["low"] <= scenario.uplift.mean() <= effect["high"],
        "Qini held": ranking["qini_low"] - 1e-12 <= np.mean(qinis) <= ranking["qini_high"] + 1e-12,
        "Qini width": ranking["qini_high"] - ranking["qini_low"],
        "beats random": ranking["beats_random"],
    }


def of_the_audience(project: Project, truth: np.ndarray) -> Result:
    policy = project.row("from uplift_policies where policy = 'model'")
    chosen = project.frame("from uplift_audience").client_id
    earned = truth[chosen].sum() / policy["eligible_clients"]
    is_held_back = Proof(**project.row("from uplift_proof")).falls_short_of(Settings().confidence)
    return {
        "policy held": policy["low"] - 1e-12 <= earned <= policy["high"] + 1e-12,
        "policy width": policy["high"] - policy["low"],
        "policy error": policy["estimate"] - earned,
        "has an audience": len(chosen) > 0 and not is_held_back,
    }
