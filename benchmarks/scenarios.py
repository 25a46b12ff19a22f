"""Campaigns whose true effects are known. Each scenario is a function of a seed.

A history holds the features, `arm` (0 is the control), `outcome` and, where there is money,
`revenue` and `cost`. The clients hold the features only.
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import kept_aside, simulators
from benchmarks.demo import demo
from benchmarks.simulation import Scenario

PUBLIC_DATA = Path(__file__).parents[1] / os.environ.get("UPLIFT_PUBLIC_DATA", "../shared/data")


def acic2016(seed: int) -> Scenario:
    """Dorie, Hill, Shalit, Scott and Cervone (2019). The seed picks one of five instances."""
    return _public("acic2016", "instance", seed, arm="z", outcome="y")


def ihdp(seed: int) -> Scenario:
    """Hill (2011). The seed picks one of ten replications."""
    return _public("ihdp", "replication", seed, arm="treatment", outcome="y_factual")


def _public(name: str, part: str, seed: int, arm: str, outcome: str) -> Scenario:
    table = pd.read_parquet(PUBLIC_DATA / f"{name}.parquet")
    parts = sorted(table[part].unique())
    table = table[table[part] == parts[seed % len(parts)]].drop(columns=part)
    table = table.rename(columns={arm: "arm", outcome: "outcome"})
    unseen = np.random.default_rng(seed).random(len(table)) < 0.2
    return Scenario(
        history=table[~unseen].drop(columns="true_effect").reset_index(drop=True),
        clients=table[unseen]
        .drop(columns=["true_effect", "arm", "outcome"])
        .reset_index(drop=True),
        uplift=table.loc[unseen, ["true_effect"]].to_numpy(),
    )


Scenarios = dict[str, Callable[[int], Scenario]]

SCENARIOS: Scenarios = {
    "demo_targeted": demo,
    "demo_randomised": partial(demo, targeted=False),
    "nie_wager_a": simulators.nie_wager_a,
    "nie_wager_b": simulators.nie_wager_b,
    "nie_wager_c": simulators.nie_wager_c,
    "nie_wager_d": simulators.nie_wager_d,
    "steps": simulators.steps,
    "both_signs": simulators.both_signs,
    "missing_values": simulators.missing_values,
    "large_category": simulators.large_category,
    "rare_and_wide": simulators.rare_and_wide,
    "skewed_spend": simulators.skewed_spend,
    "three_offers": simulators.three_offers,
}
if PUBLIC_DATA.is_dir():
    SCENARIOS |= {"acic2016": acic2016, "ihdp": ihdp}

# Judged on profit.
PROFIT_SCENARIOS: Scenarios = {
    "profit_targeted": demo,
    "profit_randomised": partial(demo, targeted=False),
    "profit_pareto_targeted": partial(demo, order_values="pareto"),
    "profit_tiered_randomised": partial(demo, targeted=False, order_values="tiered"),
    "profit_fixed_coupon": simulators.fixed_coupon,
}

# First run when the learner was final. Tuning to them would spoil them as a check.
KEPT_ASIDE: Scenarios = {
    "churn": kept_aside.churn,
    "store_visits": kept_aside.store_visits,
    "latent_tastes": kept_aside.latent_tastes,
    "rule_based": kept_aside.rule_based,
}
