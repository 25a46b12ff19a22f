import numpy as np
import pytest

from benchmarks.demo import demo
from benchmarks.simulators import three_offers
from tests.campaigns import MONEY, SETTINGS, campaign, people
from tests.invariants import assert_sound
from tests.project import Project
from tests.reference import best_possible

pytestmark = pytest.mark.slow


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
    project.clients = clients.assign(client_id=np.arange(1, 4001))
    project.true_uplift = scenario.uplift[:4000]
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
    caps = [(options.expected_cost, budget or 1e12), (np.ones(len(options)), max_clients or 1e12)]
    best = best_possible(options.client_id, options.profit_uplift, caps)
    assert audience.expected_profit.sum() >= 0.99 * best

    heldout = offers.row("from uplift_policies where policy = 'model'")
    assert heldout["spend"] * heldout["eligible_clients"] <= (budget or np.inf)
    assert_sound(offers)


BUDGETS = {"north": 300, "south": 150, "east": 60, "west": 0}
CAPS = {"budget_by": "region", "budget": BUDGETS, "stock": {3: 120}}


def test_stock_budgets_by_group_and_a_head_count_hold_together(offers, monkeypatch):
    monkeypatch.setattr("dbt_uplift.targeting.duals.MOST_SOLVED", 1500)  # as on a long list
    offers.retarget(max_clients=600, **offers.settings | CAPS)
    audience = offers.frame("from uplift_audience").merge(offers.clients)
    options = offers.frame("from uplift_scores where supported and eligible").merge(offers.clients)

    def caps(rows):
        by_group = [(rows.expected_cost * (rows.region == g), most) for g, most in BUDGETS.items()]
        return [(rows.offer == "3", 120), *by_group, (np.ones(len(rows)), 600)]

    def best(more_stock=0):
        stock, *others = caps(options)
        limits = [(stock[0], 120 + more_stock), *others]
        return best_possible(options.client_id, options.profit_uplift, limits)

    assert all(use.sum() <= most for use, most in caps(audience))
    assert audience.expected_profit.sum() >= 0.99 * best()
    stock = offers.row("from uplift_cap_use where cap = 'stock'")
    assert stock["used"] == (audience.offer == "3").sum()
    assert stock["price"] == pytest.approx((best(10) - best(-10)) / 20, rel=0.3)
    assert 'The stock of "3" is used up' in offers.summary()

    uplift = offers.true_uplift[audience.client_id - 1, audience.offer.astype(int) - 1]
    policy = offers.row("from uplift_policies where policy = 'model'")
    truth = (40 * uplift - audience.expected_cost).sum() / policy["eligible_clients"]
    assert policy["low"] < truth < policy["high"]
    assert policy["share_sent"] * 2000 == pytest.approx(len(audience), rel=0.02)


def test_only_live_offers_are_sent_explored_or_taken_as_rivals(offers):
    offers.retarget(offers=[1], explore=0.5, stock={1: 300}, campaign="one", **offers.settings)
    sent = offers.frame("from uplift_assignments where is_sent")
    assert set(sent.offer) == {"1"} and set(sent.role) == {"target", "explore"}
    assert len(sent) <= 300
    everybody = offers.value("select spend from uplift_policies where policy = 'everybody'")
    cost = offers.value("select avg(expected_cost) from uplift_scores where offer = '1'")
    assert everybody == pytest.approx(cost, rel=0.1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"offers": [1, 22]}, 'uplift_offers has "22", which the model does not know'),
        ({"stock": {"gift": 1}}, 'uplift_stock has "gift", which is no offer'),
        ({"budget": BUDGETS | {"nort": 1}}, 'the group "nort", which no client has'),
        ({"budget": {"north": 1}}, 'The group "east" has no budget'),
        ({"budget": 5}, "need both uplift_budget_by"),
    ],
)
def test_an_unknown_offer_or_group_is_refused_by_name(offers, change, message):
    settings = offers.settings | CAPS | change
    assert message in offers.refusal("--select", "tag:uplift_targeting", **settings)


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
