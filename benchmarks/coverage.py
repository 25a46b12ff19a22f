"""How often the 95% intervals hold the truth, over simulated campaigns run through dbt."""

import os
from collections.abc import Iterator
from copy import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from joblib import Parallel, delayed

from benchmarks.demo import demo
from benchmarks.harness import MONEY, ROLES, fresh_project, print_table
from benchmarks.simulation import Scenario, numbered
from benchmarks.size import sized
from dbt_uplift.learning.fitted import Training
from dbt_uplift.learning.storage import loads
from dbt_uplift.planning.settings import Settings
from dbt_uplift.steps.arrays import features
from dbt_uplift.targeting.proof import Proof
from tests import reference
from tests.project import Project

CAMPAIGNS = int(os.environ.get("UPLIFT_CAMPAIGNS", sized(200, 1)))  # of each kind
ROWS, CLIENTS = sized((8000, 10_000), (2000, 1000))
CAMPAIGNS_PER_PROJECT = 20  # a project parses once, which saves a third of the time
KINDS = ["an effect", "no effect, randomised", "no effect, targeted", "20 clusters", "weighted"]
# With no gate, every campaign's audience is judged. The gate is then applied to the same proof.
RUN = (
    "run",
    "--no-write-json",
    "--log-level-file",
    "none",
    "--threads",
    "1",
    "--select",
    "+uplift_policies +uplift_audience",
)
SETTINGS = {"id": "id", "eligible": "consent", "confidence": 0}

Result = dict[str, object]


def main() -> None:
    starts = range(0, CAMPAIGNS, CAMPAIGNS_PER_PROJECT)
    batches = Parallel(-1)(delayed(batch)(kind, start) for kind in KINDS for start in starts)
    groups = pd.concat(batches).groupby(["campaigns", "list"], sort=False)
    print_table("Coverage", groups.mean().assign(number=groups.size()))


def batch(kind: str, start: int) -> pd.DataFrame:
    with fresh_project() as project:
        seeds = range(start, min(start + CAMPAIGNS_PER_PROJECT, CAMPAIGNS))
        return pd.DataFrame(row for seed in seeds for row in one_campaign(project, kind, seed))


def one_campaign(project: Project, kind: str, seed: int) -> Iterator[Result]:
    scenario, settings = campaign_of(kind, 10_000 * (1 + KINDS.index(kind)) + seed)
    columns = [*scenario.features, "arm", "outcome", *settings.values()]
    history = project.save(scenario.history[columns].reset_index(names="id"))
    truth = scenario.profit_uplift if "revenue" in settings else scenario.uplift
    assert truth is not None
    # It keeps its own parse, as its settings differ.
    stored = copy(project)
    stored.environment = project.environment | {"DBT_TARGET_PATH": str(project.folder / "stored")}

    for name, listed in lists(scenario, seed).items() if kind == "an effect" else [("whole", None)]:
        listed = scenario.clients.assign(consent=True) if listed is None else listed
        clients = project.save(listed.reset_index(names="id"), "clients.parquet")
        result: Result = {"campaigns": kind, "list": name}
        if name == "whole":
            roles = ROLES | settings
            project.dbt(*RUN, history=history, clients=clients, baselines=[], **roles | SETTINGS)
            result |= of_the_model(project, scenario, truth[:, 0])
        else:
            stored.dbt(*RUN, model="latest", clients=clients, **SETTINGS)
        yield result | of_the_audience(project, truth[:, 0])


def campaign_of(kind: str, seed: int) -> tuple[Scenario, dict[str, str]]:
    """With the settings that name its columns. Without money, only chance is against an offer."""
    if kind == "an effect":
        return demo(seed, ROWS, CLIENTS, targeted=seed % 2 == 0), MONEY
    if kind == "20 clusters":
        return by_store(seed, ROWS, CLIENTS), {"cluster": "store"}
    if kind == "weighted":
        scenario = demo(seed, 3 * ROWS, CLIENTS, targeted=seed % 2 == 0)
        history = scenario.history.assign(weight=np.where(scenario.history.outcome, 1, 5))
        is_kept = np.random.default_rng([seed, 1]).random(len(history)) * history.weight < 1
        return replace(scenario, history=history[is_kept]), {"weight": "weight"}
    return demo(seed, ROWS, CLIENTS, targeted=kind.endswith("targeted"), has_effect=False), {}


def by_store(seed: int, rows: int, clients: int) -> Scenario:
    """Half of 20 uneven stores run the offer. Stores differ in their rate, and in its effect."""
    rng = np.random.default_rng(seed)
    x, sizes = rng.normal(size=(rows + clients, 4)), rng.uniform(0.5, 1.5, 20)
    store = rng.choice(20, rows, p=sizes / sizes.sum())
    arm, effect = rng.permutation(20)[store] % 2, 0.08 + 0.06 * np.tanh(x[:, 0])
    own_rate, own_effect = rng.uniform(-0.1, 0.1, 20)[store], rng.uniform(-0.03, 0.03, 20)[store]
    chance = 0.25 + 0.1 * np.tanh(x[:rows, 1]) + own_rate + arm * (effect[:rows] + own_effect)
    outcome = (rng.random(rows) < chance).astype(int)
    history = numbered(x[:rows]).assign(store=store, arm=arm, outcome=outcome)
    return Scenario(history, numbered(x[rows:]), effect[rows:, None])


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
