"""docs/campaign.md, block by block, over six months of a simulated shop."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests.campaigns import people
from tests.invariants import assert_sound
from tests.project import ROOT
from tests.reference import best_possible, error_of
from tests.user_project import shell

SEASON = {"january": 0, "february": -0.1, "march": 0.1, "april": 0.3, "may": 0.4, "june": 0.1}
COSTS = {None: 0.0, "coupon": 4.0, "shipping": 2.0, "gift": 3.0}
BASKET, SEND_COST, BUDGET = 20, 0.05, 10_000


def chance(clients, offer, month):
    young, north = (40 - clients.age) / 10, clients.region == "north"
    lift = {
        None: 0,
        "coupon": 0.2 + 0.9 * north + 0.4 * young,
        "shipping": 0.3 - 0.3 * young,
        "gift": 0.3 + 0.6 * north + 0.3 * young,
    }[offer]
    return expit(-2.8 + 0.3 * clients.visits + SEASON[month] + lift)


def truth(clients, month):
    """Each offer's true effects and cost on each client."""
    unsent, rows = chance(clients, None, month), []
    for offer in ("coupon", "shipping", "gift"):
        sent = chance(clients, offer, month)
        cost = sent * COSTS[offer] + SEND_COST
        effects = {"outcome": sent - unsent, "profit": BASKET * (sent - unsent) - cost}
        rows.append(pd.DataFrame({"client_id": clients.id, "offer": offer, "cost": cost} | effects))
    return pd.concat(rows).assign(campaign=month)


def results(clients, sent, month):
    rng = np.random.default_rng(list(SEASON).index(month))
    offers = clients.id.map(sent.set_index("client_id").offer)
    by_offer = [chance(clients, offer, month) for offer in COSTS]
    which = offers.map({offer: place for place, offer in enumerate(COSTS)}).fillna(0).astype(int)
    bought = 1 * (rng.random(len(clients)) < np.choose(which, by_offer))
    revenue = (bought * rng.gamma(4, BASKET / 4, len(clients))).round(2)
    cost = bought * np.array(list(COSTS.values()))[which]
    return clients[["id"]].assign(campaign=month, bought=bought, revenue=revenue, cost=cost)


@pytest.mark.slow
def test_six_months_by_the_manual(project):
    folder, clients, known, truths = project.folder, people(40_000, seed=1), [], []
    shell("dbt-uplift init . && dbt deps", folder)
    clients.to_csv(folder / "clients.csv", index=False)

    def run(command):
        shell(command, folder)
        for month in re.findall(r"uplift_campaign: (\w+)", command):
            sent = pd.read_csv(project.output / f"send_{month}.csv")
            known.append(results(clients, sent, month))
            truths.append(truth(clients, month))
            pd.concat(known).to_csv(folder / "results.csv", index=False)
            visits = np.random.default_rng(len(known)).poisson(3, len(clients))
            clients["visits"] = np.where(clients.id % 3 == len(known) % 3, visits, clients.visits)
            clients.to_csv(folder / "clients.csv", index=False)

    manual = (ROOT / "docs/campaign.md").read_text()
    for language, block in re.findall(r"```(\w+)\n(.*?)```", manual, re.S):
        if language == "yaml":
            config = folder / "dbt_project.yml"
            config.write_text(config.read_text().split("vars:")[0] + block)
        elif language == "sql":
            assert project.rows(block)
        else:
            run(monthly := block)
    for number, month in enumerate(["april", "may", "june"], start=4):
        run(monthly.replace("march", month).replace("2026-03", f"2026-0{number}"))
    shell("dbt run --vars '{uplift_results: results.csv, uplift_model: latest}'", folder)

    true = pd.concat(truths)
    assigned = project.frame(
        "select campaign, client_id::int as client_id, offer, role, is_sent from uplift_assignments"
    )
    sent = assigned[assigned.is_sent].merge(true)
    untold = project.frame("from uplift_readout where low is null")
    assert (untold[["sent_clients", "holdout_clients"]].min(axis=1) < 20).all()
    for row in project.rows("from uplift_readout where low is not null"):
        if row["campaign"] == "(programme)":
            effect = sent[row["target"]].sum() / row["sent_clients"]
        else:
            rows = sent[(sent.campaign == row["campaign"]) & (sent.offer == row["offer"])]
            effect = rows[rows.role == ("target" if row["promised"] else rows.role)][row["target"]]
            effect = effect.mean()
        assert abs(row["realised"] - effect) < 3 * error_of(row), row
    assert project.value("select count(distinct campaign) from uplift_readout") == 7

    late = sent[sent.campaign.isin(["april", "may", "june"])]
    options = true[true.campaign.isin(late.campaign) & (true.offer != "shipping")]
    oracle = sum(
        best_possible(rows.client_id, rows.profit, [(rows.cost, BUDGET)])
        for _, rows in options.query("profit > 0").groupby("campaign")
    )
    print(f"The last three campaigns earn {late.profit.sum() / oracle:.1%} of the oracle's profit")
    assert late.profit.sum() >= 0.8 * oracle
    assert set(late.offer) == {"coupon", "gift"}
    assert (late.groupby("campaign").cost.sum() < BUDGET).all()
    assert "gift" in set(project.scores().offer)
    assert_sound(project)
