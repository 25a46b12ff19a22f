"""Error and ranking on campaigns drawn at random, from seeds that development never used."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import gmean, rankdata

from benchmarks import family, peers
from benchmarks.accuracy import PRODUCT, product_estimate, rmse
from benchmarks.harness import MONEY, ROLES, fresh_project, print_table
from benchmarks.simulation import Scenario
from benchmarks.size import sized

SMALL_SEEDS = range(1000, sized(1016, 1001))
LARGE_SEEDS, RARE_SEEDS = sized((range(1016, 1024), range(1024, 1026)), ([1016], [1024]))
SMALL_SIZES = sized((10_000, 25_000), (1_000, 1_000))
SIZES, RARE_ROWS = sized(((5_000, 250_000, 2_000_000), 85_000), ((2_000,), 20_000))
RELABELLINGS = sized(10, 1)


def main() -> None:
    against_peers()
    as_rows_grow()
    luck_of_the_ids()


def against_peers() -> None:
    measured = pd.concat(Parallel(-1)(map(delayed(small_campaign), SMALL_SEEDS)))
    table = measured.groupby(level=0).agg({"RMSE": gmean, "ranking value": "mean"})
    table["ours over it"] = table["RMSE"][PRODUCT] / table["RMSE"]
    print_table("10,000 and 25,000 rows", table.sort_values("RMSE"))


def small_campaign(seed: int) -> pd.DataFrame:
    scenario = family.drawn(seed, SMALL_SIZES[seed // 4 % 2])
    estimates = {PRODUCT: product_estimate(scenario, "outcome")}
    for group in (peers.DEFAULT + peers.TUNED, peers.FORESTS):
        estimates |= peers.estimates(group, scenario, "outcome")
    return pd.DataFrame({name: judged(each, scenario) for name, each in estimates.items()}).T


def as_rows_grow() -> None:
    measured = pd.concat(Parallel(-1)(map(delayed(growing_campaign), LARGE_SEEDS)))
    table = measured.groupby(level=0, sort=False).agg({"RMSE": gmean, "ranking value": "mean"})
    print_table("As the history grows", table)


def growing_campaign(seed: int) -> pd.DataFrame:
    measured = {}
    for rows in SIZES:
        scenario = family.drawn(seed, rows)
        measured[f"{rows:,} rows"] = judged(product_estimate(scenario, "outcome"), scenario)
    (estimate,) = peers.estimates(["lightgbm"], scenario, "outcome").values()
    measured[f"LightGBM's S-learner, {rows:,} rows"] = judged(estimate, scenario)
    return pd.DataFrame(measured).T


def judged(estimate: np.ndarray, scenario: Scenario) -> dict[str, float]:
    """Ranking value is the true Qini of the estimates, as a share of the truth's own."""
    gain = scenario.uplift.ravel() - scenario.uplift.mean()
    value = rankdata(estimate) @ gain / (rankdata(gain) @ gain)
    return {"RMSE": rmse(estimate, scenario), "ranking value": value}


def luck_of_the_ids() -> None:
    for seed in RARE_SEEDS:
        profits = Parallel(-1)(delayed(true_profit)(seed, i) for i in range(RELABELLINGS))
        table = pd.DataFrame(profits).agg(["min", "mean", "max", "std"]).T
        print_table(f"True profit by relabelling of the ids, at 1% conversion, seed {seed}", table)


def true_profit(seed: int, relabelling: int) -> dict[str, float]:
    """An order earns 100, and sending costs what it earns on average, so the ranking is all."""
    scenario = family.drawn(seed, RARE_ROWS, rate=0.01)
    ids = np.random.default_rng(relabelling).permutation(len(scenario.history))
    history = scenario.history.assign(id=ids, revenue=100.0 * scenario.history.outcome, cost=0.0)
    send_cost = max(100 * float(scenario.uplift.mean()), 0)
    with fresh_project() as project:
        project.dbt(
            *("run", "--select", "+uplift_audience"),
            history=project.save(history),
            clients=project.save(scenario.clients.reset_index(names="id"), "clients.parquet"),
            **ROLES | MONEY | {"id": "id", "send_cost": send_cost, "baselines": []},
        )
        chosen = {
            "the audience": project.frame("from uplift_audience"),
            "every positive score": project.frame("from uplift_scores where profit_uplift > 0"),
        }
    profit = 100 * scenario.uplift[:, 0] - send_cost
    return {
        name: float(profit[rows.client_id.to_numpy(int)].sum()) for name, rows in chosen.items()
    }
