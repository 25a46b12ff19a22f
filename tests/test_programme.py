"""Campaign after campaign: harms, contact rules, and a new offer."""

import numpy as np
import pandas as pd
import pytest

from tests.campaigns import SETTINGS, people
from tests.invariants import assert_sound, warnings
from tests.project import Project
from tests.reference import error_of

pytestmark = pytest.mark.slow

WORTH, HARM = 30, 25
CLIENTS = people(20_000, seed=1, first_id=100_000)


def effects(frame):
    """The coupon sells to everyone alike, and drives the south away at more than it gains."""
    return 0.1 + 0 * frame.age, np.where(frame.region == "south", 0.2, 0.01)


def respond(frame, is_sent, seed):
    (lift, harm), luck = effects(frame), np.random.default_rng(seed).random((2, len(frame)))
    bought, left = luck[0] < 0.1 + is_sent * lift, luck[1] < 0.02 + is_sent * harm
    return frame.assign(bought=1 * bought, **{"Left us": np.where(left, "yes", "no")})


def net_profit(frame):
    lift, harm = effects(frame)
    return WORTH * lift - HARM * harm - 0.5


def assignments(project, campaign):
    rows = f"from uplift_assignments where campaign = '{campaign}'"
    return CLIENTS.merge(project.frame(f"select client_id::int as id, * {rows}"))


@pytest.fixture(scope="module")
def programme(tmp_path_factory):
    project, past = Project(tmp_path_factory.mktemp("programme")), people(12_000)
    is_sent = past.id % 2 == 0
    history = respond(past, is_sent, 0).assign(arm=np.where(is_sent, "coupon", "none"))
    project.settings = SETTINGS | {
        "history": project.save(history),
        "clients": project.save(CLIENTS, "clients.parquet"),
        "harms": {"Left us": HARM},
        **{"revenue": WORTH, "send_cost": 0.5, "baselines": [], "as_of": "2026-03-01"},
    }
    project.run(**project.settings)
    return project


def test_clients_whom_a_harm_would_cost_more_than_they_gain_are_left_alone(programme):
    profit = net_profit(CLIENTS)
    chosen = CLIENTS.id.isin(programme.frame("from uplift_audience").client_id)
    assert profit[chosen].sum() >= 0.9 * profit.clip(0).sum()
    policy = programme.row("from uplift_policies where policy = 'model'")
    assert policy["low"] < profit[chosen].sum() / len(CLIENTS) < policy["high"]

    harms = programme.frame("from uplift_harm_scores order by client_id")
    assert np.sqrt(np.mean((harms.effect - effects(CLIENTS)[1]) ** 2)) < 0.02
    assert harms.cost.to_numpy() == pytest.approx(HARM * harms.effect)
    for target, truth in (("Left us", effects(CLIENTS)[1]), ("profit", profit)):
        row = programme.row(f"from uplift_effects where target = '{target}'")
        assert abs(row["estimate"] - truth.mean()) < 2.5 * error_of(row)
    assert (programme.scores().expected_cost == 0.5).all()
    assert "taken off the profit" in programme.summary()
    assert "Left us (a harm)" in (programme.output / "report.html").read_text()


def test_rules_and_a_new_offer_over_two_campaigns(programme):
    rules = programme.settings | {"global_holdout": 0.1, "rest_days": 7, "holdout": 0.3}
    rules |= {"offers": ["coupon", "gift", "rare"], "stock": {"rare": 100}, "explore": 0.2}
    programme.retarget(campaign="one", max_clients=6000, **rules)
    programme.retarget(campaign="two", **rules)
    one, two = (assignments(programme, name) for name in ("one", "two"))

    kept_out = one.role == "global_holdout"
    assert kept_out.equals(two.role == "global_holdout") and 0.09 < kept_out.mean() < 0.11
    resting = one.role.isin(["target", "holdout", "explore"])
    assert (two.propensity[resting | kept_out] == 0).all()
    assert (two.propensity[~resting & ~kept_out] > 0).all()
    assert set(one.query("offer == 'gift'").role) == {"explore"}
    assert f"{resting.sum():,} clients resting" in programme.summary()

    results = pd.concat(
        respond(each, each.is_sent, seed) for seed, each in enumerate([one, two], 1)
    )
    file = programme.save(results[["id", "campaign", "bought", "Left us"]], "results.parquet")
    programme.run(results=file, **rules | {"as_of": "2026-03-09"})
    assert "resting" not in programme.summary()

    sent = results[results.is_sent]
    true = pd.DataFrame({"outcome": 0.1, "Left us": effects(sent)[1], "profit": net_profit(sent)})
    for row in programme.rows("from uplift_readout where offer <> 'rare'"):
        role = "explore" if row["offer"] == "gift" else "target"
        own = (
            (sent.campaign == row["campaign"]) & (sent.offer == row["offer"]) & (sent.role == role)
        )
        truth = true[row["target"]][own].mean()
        if row["campaign"] == "(programme)":
            truth = true[row["target"]].sum() / (2 * (~kept_out).sum())
        assert abs(row["realised"] - truth) < 3 * error_of(row), row
    assert programme.value("select count(*) from uplift_readout") == 3 * (2 * 3 + 1)

    assert set(programme.scores().offer) == {"coupon", "gift"}
    assert "new_offer" in warnings(programme)
    gift = programme.row("from uplift_effects where offer = 'gift' and target = 'outcome'")
    assert abs(gift["estimate"] - 0.1) < 3 * error_of(gift)
    assert_sound(programme)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"revenue": None}, "uplift_harms needs uplift_revenue"),
        ({"harms": {"age": 1}}, '"age", which is also a feature'),
        ({}, 'The harm column "Left us" is empty or unreadable on 1 rows'),
    ],
)
def test_a_harm_that_cannot_be_used_is_refused(project, change, message):
    past = people(600)
    history = respond(past, past.id % 2, 0).assign(arm=np.where(past.id % 2, "coupon", "none"))
    history.loc[3, "Left us"] = None
    settings = SETTINGS | {"history": project.save(history), "revenue": 9, "harms": {"Left us": 1}}
    assert message in project.refusal(**settings | change)
