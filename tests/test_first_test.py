"""A team with no past campaign."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from tests.campaigns import MONEY, people, respond, true_uplift
from tests.invariants import assert_sound
from tests.project import Project
from tests.reference import error_of

pytestmark = pytest.mark.slow

GIFT = "it's a {{ gift }}"
CLIENTS = people(8000).assign(has_address=lambda frame: frame.region != "east")
CAPS = {"budget": 3000, "stock": {GIFT: 700}, "max_clients": 6000, "send_cost": 1}


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("first_test"))
    project.settings = {
        "clients": project.save(CLIENTS, "clients.parquet"),
        "id": "id",
        "offers": ["coupon", GIFT],
        "eligible": {"coupon": True, GIFT: "has_address"},
    }
    project.run(**project.settings | CAPS, base_rate=0.2, wanted_effect=0.03)
    project.preview = project.frame("from uplift_power").set_index("offer"), project.summary()
    project.retarget(**project.settings | CAPS, campaign="first")
    project.frozen = project.frame(
        "select client_id::int as id, * exclude (client_id) from uplift_assignments"
    ).merge(CLIENTS)
    return project


def test_it_keeps_within_every_cap_and_sends_what_the_preview_said(tested):
    rows, (power, _) = tested.frozen, tested.preview
    sent = rows[rows.is_sent]
    assert sent.expected_cost.sum() <= 3000 and 5990 < (rows.propensity > 0).sum() <= 6000
    assert 690 < (sent.offer == GIFT).sum() <= 700
    assert sent[sent.offer == GIFT].has_address.all()
    planned = dict(power.clients - power.holdout_clients)  # before the name changed the draws
    assert planned == pytest.approx(dict(sent.offer.value_counts()), rel=0.05)
    assert tested.value("select count(*) from uplift_send_list") == len(sent)
    assert tested.scores().empty
    assert_sound(tested)


def test_its_propensities_are_the_rates_at_which_offers_were_sent(tested):
    rows = tested.frozen.query("propensity > 0")
    assert set(json.loads(rows.features.iloc[0])) == {"age", "visits", "region"}
    for _, alike in rows.groupby("has_address"):
        for offer, chance in json.loads(alike.propensities.iloc[0]).items():
            share = (alike.offer.fillna("") == offer).mean()
            assert abs(share - chance) <= 3 * np.sqrt(chance * (1 - chance) / len(alike))


def test_it_says_what_it_can_detect_and_what_a_wanted_effect_needs(tested):
    power, summary = tested.preview
    row = power.loc["coupon"]
    sent, controls = row.clients - row.holdout_clients, row.holdout_clients

    def chance_to_show(effect, scale=1):
        variance = 0.2 * 0.8 / controls + (0.2 + effect) * (0.8 - effect) / sent
        return norm.cdf(effect / np.sqrt(variance / scale) - norm.ppf(0.975))

    in_test = (tested.frozen.propensity > 0).sum()
    assert chance_to_show(row.detectable) == pytest.approx(0.8, abs=1e-3)
    assert chance_to_show(0.03, row.clients_needed / in_test) == pytest.approx(0.8, abs=1e-3)
    assert f"needs a test of {row.clients_needed:,} clients" in summary


def test_its_results_are_read_out_and_train_the_first_model(tested):
    results = respond(CLIENTS, CLIENTS.id.isin(tested.frozen.query("is_sent").id))
    settings = tested.settings | MONEY | {"outcome": "bought", "send_cost": 1}
    assert "holds no model" in tested.refusal(model="latest", **tested.settings)
    tested.run(results=tested.save(results[["id", "bought", "revenue", "cost"]]), **settings)

    readout = tested.frame("from uplift_readout where target = 'outcome'").set_index("offer")
    for offer, clients in (("coupon", CLIENTS), (GIFT, CLIENTS.query("has_address"))):
        assert readout.low[offer] < true_uplift(clients).mean() < readout.high[offer]
    logged = tested.frame("select client_id::int as id, logged_1, logged_2 from uplift_history")
    for row in logged.merge(tested.frozen).head(50).itertuples():
        chances = json.loads(row.propensities)
        assert [row.logged_1, row.logged_2] == pytest.approx([chances["coupon"], chances[GIFT]])
    scores = tested.scores().query("offer == 'coupon'")
    assert np.corrcoef(scores.uplift, true_uplift(CLIENTS))[0, 1] > 0.9
    audience = tested.frame("from uplift_audience").merge(
        CLIENTS, left_on="client_id", right_on="id"
    )
    assert audience[audience.offer == GIFT].has_address.all() and len(audience) > 1000
    assert_sound(tested)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"holdout": 0}, "needs a control"),
        ({"cost": "paid", "budget": 5}, "set uplift_new_cost"),
        ({"eligible": {"a": "has_address"}}, 'uplift_eligible lacks the offer "b"'),
    ],
)
def test_what_cannot_be_tested_is_refused(project, settings, message):
    clients = project.save(CLIENTS.head(200))
    assert message in project.refusal(clients=clients, offers=["a", "b"], **settings)


def test_from_raw_events_with_a_harm_and_a_global_holdout(project):
    rng, start = np.random.default_rng(0), pd.Timestamp("2026-03-01")

    def events(ids, first_day, days):
        at = start + pd.to_timedelta(first_day + days * rng.random(len(ids)), unit="D")
        return pd.DataFrame({"id": np.asarray(ids), "at": at.floor("s"), "margin": 20.0})

    def settings(orders, stops, as_of):
        feeds = {"orders": orders, "stops": stops}
        return {
            **{"clients": project.save(CLIENTS[["id"]], "clients.parquet"), "id": "id"},
            **{"offers": ["coupon"], "outcome": "orders", "revenue": "orders.margin"},
            **{"harms": {"stops": 5}, "window_days": 7, "global_holdout": 0.1, "as_of": as_of},
            "events": {
                name: {"input": project.save(rows, f"{name}.parquet"), "at": "at"}
                for name, rows in feeds.items()
            },
        }

    is_regular = CLIENTS.id % 2 == 0
    orders = events(np.repeat(CLIENTS.id[is_regular], 4), -60, 60)
    stops = events(CLIENTS.id[::9], -60, 60)
    project.run(campaign="first", **settings(orders, stops, "2026-03-01"))
    assert project.frame("from uplift_readout").status.unique() == ["pending"]

    is_sent = CLIENTS.id.isin(project.frame("from uplift_send_list").client_id)
    buys, leaves = rng.random((2, len(CLIENTS)))
    bought = events(CLIENTS.id[buys < 0.1 + 0.2 * is_sent * is_regular], 0, 7)
    orders = pd.concat([orders, bought, events(CLIENTS.id[::9], 7, 2)])
    stops = pd.concat([stops, events(CLIENTS.id[leaves < 0.02 + 0.04 * is_sent], 0, 7)])
    later = settings(orders, pd.concat([stops, events(CLIENTS.id[::99], 7, 2)]), "2026-03-10")
    assert "Set uplift_results to true" in project.refusal(**later)
    project.run(results=True, **later)

    for row in project.rows("from uplift_readout"):
        truth = {"outcome": 0.1, "stops": 0.04, "profit": 20 * 0.1 - 5 * 0.04}[row["target"]]
        truth /= 2 if row["campaign"] == "(programme)" else 1
        assert abs(row["realised"] - truth) < 3 * error_of(row), row
    assert project.value("select count(*) from uplift_readout") == 6
    uplift = project.scores().uplift.groupby(is_regular).mean()
    assert uplift[True] - uplift[False] > 0.1  # of 0.2: some have since begun to look like regulars
    project.run(model="latest", **later)
