"""Error against the true effect, through `dbt run`, beside causalml and EconML."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import gmean

from benchmarks import peers
from benchmarks.harness import fresh_project, print_table, run_scenario
from benchmarks.scenarios import KEPT_ASIDE, PROFIT_SCENARIOS, SCENARIOS, Scenarios
from benchmarks.simulation import Scenario
from benchmarks.size import sized

SEEDS = range(100, 103)  # development used other seeds
PRODUCT = "dbt-uplift"


def main() -> None:
    compare("RMSE of uplift", SCENARIOS, "outcome")
    compare("RMSE of uplift, on simulators kept aside", KEPT_ASIDE, "outcome")
    compare("Profit regret", PROFIT_SCENARIOS, "profit")


def compare(title: str, scenarios: Scenarios, target: str) -> None:
    runs = runs_of(scenarios)
    measured = Parallel(-1)(delayed(errors)(scenarios[name](seed), target) for name, seed in runs)
    by_scenario = pd.DataFrame(measured, [name for name, _ in runs]).groupby(level=0, sort=False)
    # Regret can be 0, which a geometric mean cannot take.
    table = by_scenario.agg(gmean if target == "outcome" else "mean")

    ours, default, every = (
        table[PRODUCT],
        table[peers.DEFAULT],
        table[peers.DEFAULT + peers.TUNED],
    )
    ratios = pd.DataFrame(
        {
            PRODUCT: ours,
            "best default peer": default.idxmin(axis=1),
            "ratio": ours / default.min(axis=1),
            "best of all peers": every.idxmin(axis=1),
            "ratio to it": ours / every.min(axis=1),
        }
    )
    print_table(title, ratios)
    overall = every.apply(gmean)
    print(
        f"\nGeometric mean of the ratios: {gmean(ratios['ratio']):.2f} to each scenario's best "
        f"default peer, and {gmean(ratios['ratio to it']):.2f} to its best of all. To the one best "
        f"default peer, {overall[default.columns].idxmin()}: "
        f"{gmean(ours) / overall[default.columns].min():.2f}."
    )


def runs_of(scenarios: Scenarios) -> list[tuple[str, int]]:
    runs = [(name, seed) for name in scenarios for seed in SEEDS]
    return sized(runs, runs[-1:])


def errors(scenario: Scenario, target: str) -> dict[str, float]:
    estimates = peers.estimates(peers.DEFAULT + peers.TUNED, scenario, target)
    estimates[PRODUCT] = product_estimate(scenario, target)
    error = rmse if target == "outcome" else regret
    return {name: error(estimate, scenario) for name, estimate in estimates.items()}


def product_estimate(scenario: Scenario, target: str) -> np.ndarray:
    with fresh_project() as project:
        run_scenario(project, scenario, "--select", "+uplift_scores")
        column = "uplift" if target == "outcome" else "profit_uplift"
        return project.scores()[column].to_numpy().reshape(scenario.uplift.shape)


def rmse(estimate: np.ndarray, scenario: Scenario) -> float:
    return float(np.sqrt(np.mean((estimate - scenario.uplift) ** 2)))


def regret(estimate: np.ndarray, scenario: Scenario) -> float:
    """The share of the best possible extra profit lost by sending to positive estimates."""
    truth = scenario.profit_uplift
    assert truth is not None
    return float(1 - truth[estimate > 0].sum() / truth[truth > 0].sum())
