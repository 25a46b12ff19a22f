import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from benchmarks.demo import demo
from benchmarks.simulators import three_offers
from tests.campaigns import MONEY, SETTINGS, campaign, people
from tests.invariants import assert_sound
from tests.project import Project


def best_possible(options, budget, max_clients):
    """The linear programme: fractions of options, adding up to at most 1 for each client."""
    _, client = np.unique(options.client_id, return_inverse=True)
    one_each = sparse.csr_array((np.ones(len(client)), (client, np.arange(len(client)))))
    constraints = sparse.vstack([one_each, [options.expected_cost], [np.ones(len(client))]])
    bounds = [*np.ones(one_each.shape[0]), budget or 1e12, max_clients or 1e12]
    return -linprog(-options.profit_uplift, A_ub=constraints, b_ub=bounds).fun


@pytest.fixture(scope="module")
def offers(tmp_path_factory):
    project, scenario = Project(tmp_path_factory.mktemp("offers")), three_offers(0)
    clients = scenario.clients.head(4000).assign(
        consent=np.resize(["yes", "yes", "no", None], 4000)
    )
    project.settings = {
        "history": project.save(scenario.history.head(15_000)),
        "clients": project.save(clients, "clients.parquet"),
        "treatment": "arm",
        "outcome": "outcome",
        "features": "all",
        "revenue": 40,
        "cost": {1: 1, 2: 6, 3: 3},
        "send_cost": {1: 0.05, 2: 0.05, 3: 0.4},
        "eligible": "consent",
    }
    project.run(**project.settings)
    return project


@pytest.mark.parametrize(
    ("budget", "max_clients"), [(None, None), (600, None), (None, 500), (600, 700), (1e6, 300)]
)
def test_three_offers_are_allocated_as_well_as_by_linear_programming(offers, budget, max_clients):
    offers.retarget(budget=budget, max_clients=max_clients, **offers.settings)

    audience = offers.frame("from uplift_audience")
    options = offers.frame("from uplift_scores where supported and client_id % 4 in (1, 2)")
    assert audience.client_id.is_unique and audience.client_id.isin(options.client_id).all()
    assert audience.offer.nunique() > 1 and (audience.expected_profit > 0).all()
    assert audience.expected_cost.sum() <= (budget or np.inf)
    assert len(audience) <= (max_clients or np.inf)
    assert audience.expected_profit.sum() >= 0.99 * best_possible(options, budget, max_clients)

    heldout = offers.row("from uplift_policies where policy = 'model'")
    assert heldout["spend"] * heldout["eligible_clients"] <= (budget or np.inf)
    assert_sound(offers)


def test_other_scoring_settings_are_refused_without_rescoring(offers):
    message = offers.refusal(
        "--select", "tag:uplift_targeting", **offers.settings | {"send_cost": 9}
    )
    assert "other settings" in message


def test_identical_clients_fill_the_budget_exactly(project):
    clients = people(3000).assign(age=40.0, visits=3, region="north")
    project.run(
        history=project.save(campaign()),
        clients=project.save(clients, "clients.parquet"),
        send_cost=0.1,
        budget=100,
        **SETTINGS,
    )
    audience = project.frame("from uplift_audience")
    assert len(audience) == 1000
    assert audience.expected_profit.isna().all() and (audience.expected_uplift > 0).all()


def test_no_clients_give_empty_tables_with_their_columns(project):
    clients = project.save(people(5).head(0), "clients.parquet")
    project.run(
        history=project.save(campaign()),
        clients=clients,
        budget=5,
        campaign="x",
        **SETTINGS | MONEY,
    )
    assert project.scores().empty and "uplift" in project.scores()
    assert project.frame("from uplift_audience").empty
    assert_sound(project)


@pytest.mark.slow
@pytest.mark.parametrize("targeted", [True, False])
def test_a_budgeted_audience_earns_nearly_what_the_truth_would(project, targeted):
    scenario, budget = demo(11, 100_000, 20_000, targeted=targeted), 15_000
    project.run(
        history=project.save(scenario.history),
        clients=project.save(scenario.clients, "clients.parquet"),
        treatment="arm",
        outcome="outcome",
        features="all",
        budget=budget,
        **MONEY,
    )
    audience = project.frame("from uplift_audience")
    profit, cost = scenario.profit_uplift[:, 0], scenario.expected_cost[:, 0]
    best = np.argsort(-profit / cost)
    best = best[(cost[best].cumsum() <= budget) & (profit[best] > 0)]
    chosen = audience.client_id - 1

    assert audience.expected_cost.sum() <= budget
    assert cost[chosen].sum() == pytest.approx(audience.expected_cost.sum(), rel=0.1)
    assert profit[chosen].sum() >= 0.9 * profit[best].sum()
