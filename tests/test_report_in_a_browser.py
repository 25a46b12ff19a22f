"""The report as a marketing manager meets it: on a phone, and on paper."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.browser import PHONE_WIDTH, on_a_phone, printed_pages
from tests.campaigns import SETTINGS, people, sales
from tests.project import Project
from tests.reports import text_of, written

pytestmark = pytest.mark.slow

OFFER = "<img src=x onerror=alert(1)> $5 ${é}$"
LONG_OFFER = "Très" + "long" * 60
FEATURE = "<b>région</b> $x^$"
LEVEL = "<script>alert(2)</script>"
CAMPAIGN = "<i>spring</i>"
JARGON = r"(?i)\b(held-out|holdout|arm|pts|RMSE|AUUC|Qini|learner|propensity|interval)s?\b"


@pytest.fixture(scope="module")
def marked_up(tmp_path_factory):
    """Two offers and no revenue, with markup in every name: frozen under a cap, then read out."""
    project = Project(tmp_path_factory.mktemp("marked_up"))
    random, size = np.random.default_rng(0), 6000
    history = pd.DataFrame(
        {
            "id": [f"secret-{number}" for number in range(size)],
            "arm": random.choice(["none", OFFER, LONG_OFFER], size),
            FEATURE: random.choice([LEVEL, "north", "south"], size),
        }
    )
    responds = history["arm"] == history[FEATURE].map({LEVEL: OFFER, "north": LONG_OFFER})
    history["<u>bought</u>"] = random.random(size) < 0.1 + 0.4 * responds
    settings = {
        "history": project.save(history),
        "id": "id",
        "treatment": "arm",
        "control": "none",
        "outcome": "<u>bought</u>",
        "features": "all",
        "max_clients": 3000,
        "campaign": CAMPAIGN,
    }
    project.run(**settings)
    results = project.frame("select campaign, client_id as id, is_sent from uplift_assignments")
    results["<u>bought</u>"] = random.random(len(results)) < 0.1 + 0.4 * results.pop("is_sent")
    project.run(**settings, results=project.save(results, "results.parquet"))
    return project


def read(project, folder):
    """What the page shows, once it has passed what every page must."""
    page, _ = written(project)
    seen = on_a_phone(page, folder)
    assert (seen["width"], seen["requests"], seen["injected"]) == (PHONE_WIDTH, 0, 0)
    assert not seen["collisions"] and not seen["scrolling"]
    assert min(chart["width"] for chart in seen["charts"]) > 300
    for term in re.findall(JARGON, seen["decision"]):
        assert f"{term.lower()}: " in seen["decision"].lower(), "a warning's term is explained"
    assert 1 <= printed_pages(page, folder) <= 2
    return seen


def figure(cell):
    return float(re.search(r"-?\d[\d.]*", cell.replace(",", "").replace("\N{MINUS SIGN}", "-"))[0])


def test_the_page_holds_no_client_ids_and_no_outside_references(marked_up):
    page, summary = written(marked_up)
    assert "secret-" not in page + summary
    assert not re.search(r"://|<script|<link|<img|@import|url\((?!#)|href=\"(?!#)", page)


def test_the_demo_opens_on_the_decision(demo, tmp_path):
    seen = read(demo, tmp_path)
    assert "uplift_reasons" in seen["text"] and "Uplift curve" not in seen["decision"]
    assert "price_sort_used: yes" in seen["text"]
    for term in ("Held-out", "Holdout", "Control", "Learner", "RMSE", "pts", "IPC"):
        assert f"\n{term}\n" in seen["text"]
    unnamed = [each["heading"] for each in seen["charts"] if "voucher" not in each["heading"]]
    assert unnamed == ["What each budget buys"]


def test_markup_shows_as_text_in_a_read_out_of_two_offers_with_no_revenue(marked_up, tmp_path):
    seen = read(marked_up, tmp_path)
    for name in (OFFER, LONG_OFFER[:40], FEATURE, LEVEL, CAMPAIGN, "<u>bought</u>"):
        assert name in seen["decision"]
    assert "profit" not in seen["text"].lower() and "budgets" not in seen["tables"]
    results = marked_up.rows("from uplift_readout order by sent_clients desc")
    for (_, sent, _, result), row in zip(seen["tables"]["results"], results, strict=True):
        assert figure(sent) == row["sent_clients"]
        assert figure(result) == pytest.approx(row["sent_clients"] * row["realised"], abs=0.5)

    withheld = marked_up.value("select count(*) from uplift_assignments where role = 'holdout'")
    assert withheld != marked_up.value("select sum(holdout_clients) from uplift_power")
    assert f"{withheld:,} withheld at random" in seen["decision"]
    assert sum(figure(row[1]) for row in seen["tables"]["holdouts"]) == withheld


def test_a_capped_campaign_is_frozen_and_read_out(marked_up):
    page, summary = written(marked_up)
    sent = marked_up.value("select count(*) from uplift_assignments where is_sent")
    realised = marked_up.value("select max(realised) from uplift_readout")

    assert "a limit of 3,000 clients" in page and "Expected extra conversions" in page
    for text in (text_of(page), summary):
        assert f"frozen, with {sent:,} clients" in text
        assert f"+{100 * realised:.1f} pts" in text
        assert "profit" not in text.lower()


def test_offers_for_the_young_and_the_old_with_a_numeric_outcome_in_millions(project, tmp_path):
    history, random = people(12_000), np.random.default_rng(1)
    history["arm"] = random.choice(["none", "free shipping", "discount", "gift"], len(history))
    suits = np.where(history.age < 35, "free shipping", np.where(history.age > 45, "discount", ""))
    history["spent"] = 1e5 * (random.gamma(9, 1, len(history)) + 3 * (history.arm == suits))
    settings = SETTINGS | {"history": project.save(history), "outcome": "spent", "baselines": []}
    project.run(**settings, revenue=1, send_cost=1e5, propensity=0.25, budget=5e8)
    seen = read(project, tmp_path)

    for offer, side in {"free shipping": "under", "discount": "(at least|over)"}.items():
        assert re.search(rf"{offer}: [\d,]+ clients\s+.* whose age is {side}", seen["decision"])
    assert "“gift” is not sent: the offer is not expected to earn more" in seen["decision"]
    assert "only if" not in seen["decision"].lower()
    assert "spent per client" in seen["text"] and "pts" not in seen["text"]

    # Each client who is suited brings 300,000 for 100,000.
    budgets = {row[0].split(":")[0]: row for row in seen["tables"]["budgets"]}
    assert list(budgets) == ["Half", "This plan", "Best", "Double"]
    for name, clients in {"Half": 2500, "This plan": 5000}.items():
        amount, reached, _, tested = budgets[name]
        assert (figure(amount), figure(reached)) == (1e5 * clients, clients)
        assert figure(tested) == pytest.approx(2e5 * clients, rel=0.25)
    assert figure(budgets["Best"][3]) == pytest.approx(2e5 * (suits != "").sum(), rel=0.15)
    assert budgets["Double"][1:] == budgets["Best"][1:]


def test_an_unproven_model_proposes_nothing(project, tmp_path):
    history = sales(people(4000), 0.15, 0, seed=1)
    history["spend"] = np.exp(history.age / 10) * history.bought
    project.run(**SETTINGS, history=project.save(history), revenue="spend", baselines=[])
    seen = read(project, tmp_path)
    assert "Send nothing yet." in seen["decision"] and "A test on about" in seen["decision"]
    assert not {"offers", "rules", "budgets"} & set(seen["tables"])
