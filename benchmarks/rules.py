"""What the rules really earn, beside the model and EconML's policy tree of the same depth."""

import duckdb
import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import peers
from benchmarks.accuracy import runs_of
from benchmarks.harness import fresh_project, print_table, run_scenario
from benchmarks.scenarios import PROFIT_SCENARIOS
from benchmarks.simulation import Scenario


def main() -> None:
    runs = runs_of(PROFIT_SCENARIOS)
    measured = Parallel(-1)(delayed(profits)(PROFIT_SCENARIOS[name](seed)) for name, seed in runs)
    table = pd.DataFrame(measured, [name for name, _ in runs]).groupby(level=0, sort=False).mean()
    table.loc["all"] = table.mean()
    print_table("True profit, as a share of the model's", table)


def profits(scenario: Scenario) -> dict[str, float]:
    assert scenario.profit_uplift is not None
    truth = scenario.profit_uplift[:, 0]
    with fresh_project() as project:
        run_scenario(project, scenario, "--select", "+uplift_rules", "+uplift_audience")
        rules = project.rows("from uplift_rules")
        is_chosen = project.scores().client_id.isin(project.frame("from uplift_audience").client_id)
    sends = " or ".join(["false", *(f"({rule['condition']})" for rule in rules if rule["offer"])])
    by_rules = duckdb.from_df(scenario.clients).select(f"coalesce({sends}, false)").df().iloc[:, 0]
    (by_peer,) = peers.estimates(["econml_policy_tree"], scenario, "profit").values()
    by_model = truth[np.asarray(is_chosen)].sum()
    return {
        "rules": truth[np.asarray(by_rules)].sum() / by_model,
        "EconML's tree": truth[by_peer[:, 0] > 0].sum() / by_model,
        "everybody": truth.sum() / by_model,
        "number of rules": len(rules),
    }
