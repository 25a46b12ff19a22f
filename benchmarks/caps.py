"""A stock and budgets by group on 5M clients and three offers, beside a plain budget."""

import duckdb
import pandas as pd

from benchmarks import weekly_data
from benchmarks.harness import CACHE, fresh_project, measure, print_table, print_usage
from benchmarks.speed import RETARGET, SETTINGS
from tests.project import Project

BUDGETS = {"mobile_web": 1_500_000, "desktop": 400_000, "app": 100_000}
CAPS = {
    "a plain budget": {"budget": sum(BUDGETS.values())},
    "a stock and budgets by group": {
        "budget": BUDGETS,
        "budget_by": "device",
        "stock": {1: 50_000},
    },
}


def main() -> None:
    history, clients = CACHE / "three offers.parquet", weekly_data.clients(5)
    duckdb.connect().execute(
        f"""copy (
            select * replace (if(arm = 0, 0, 1 + hash(client_id) % 3) as arm)
            from '{weekly_data.history(1)}' limit 200000
        ) to '{history}'"""
    )
    settings = SETTINGS | {"history": history, "clients": clients, "baselines": []}
    settings["send_cost"] = {1: 0.01, 2: 0.3, 3: 0.5}
    with fresh_project() as project:
        measure(**project.process("run", **settings))
        measured = {
            name: measure(**project.process(*RETARGET, **settings | caps))
            for name, caps in CAPS.items()
        }
        print_usage("A change of caps", measured)
        print_table("The caps", project.frame("from uplift_cap_use"))
        print_table("Of the optimum", pd.DataFrame([{"at least": share_of_bound(project)}]))


def share_of_bound(project: Project) -> float:
    """Any prices bound the linear programme's optimum from above, by weak duality."""
    return project.value(
        f"""with surpluses as (
            select greatest(0, max(
                profit_uplift - budgets.price * expected_cost - coalesce(stock.price, 0)
            )) as surplus
            from uplift_scores
            join '{weekly_data.clients(5)}' using (client_id)
            join uplift_cap_use as budgets on budgets.cap = 'budget' and budgets.subject = device
            left join uplift_cap_use as stock on stock.cap = 'stock' and stock.subject = offer
            where supported group by client_id
        )
        select (select sum(expected_profit) from uplift_audience) / (
            (select sum(surplus) from surpluses) + (select sum(price * allowed) from uplift_cap_use)
        )"""
    )
