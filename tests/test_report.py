"""The report and the summary: on real runs, and on the demo's tables altered for rare cases."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest

from dbt_uplift.engine import DuckDB
from dbt_uplift.outputs.run import Run
from dbt_uplift.planning.project import Project as DbtProject
from dbt_uplift.report import Findings, render_html, render_summary
from dbt_uplift.steps.arrays import single_row
from dbt_uplift.steps.decision import decided
from tests.project import Project

OFFER = "<img src=x onerror=alert(1)> $5 ${é}$"
LONG_OFFER = "Très" + "long" * 60
FEATURE = "<b>région</b> $x^$"
LEVEL = "<script>alert(2)</script>"
CAMPAIGN = "<i>spring</i>"
PHONE_WIDTH = 390
EVALUATION = ["effects", "leaderboard", "curves", "calibration", "policies"]
BEATS_EVERYBODY = "update uplift_policies set over_everybody_low = 0.1"
ROWS, DECISIONS = ["uplift_settings", "uplift_totals"], ["uplift_plan", "uplift_caps"]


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


def written(project):
    return tuple(
        (project.output / name).read_text(encoding="utf-8")
        for name in ("report.html", "summary.txt")
    )


def rendered(project, *changes, **fields):
    """The page's text and the summary, after changes to the warehouse and to the run's fields."""
    with duckdb.connect(project.warehouse) as connection:
        for change in changes:
            connection.execute(change)
        engine = DuckDB(connection)
        settings, totals = (single_row(engine, connection.table(name)) for name in ROWS)
        plan, caps = (decided(engine, connection.table(name)) for name in DECISIONS)
        run = replace(Run.of(engine, DbtProject.of(settings), plan, caps), **fields)
        findings = Findings.of(run, totals | {"guarded_cells": 0})
    return text_of(render_html(findings)), " ".join(render_summary(findings, {}).split())


def text_of(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style.*?</style>|<.*?>", " ", page)).split())


def emptied(*tables):
    return [f"delete from uplift_{table}" for table in tables]


def on_a_phone(page, folder):
    """What Chromium shows. A frame sets the width, since a window cannot be so narrow."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("Chromium is not on PATH.")
    (folder / "phone.html").write_text(
        f"""<meta charset="utf-8"><pre id="seen"></pre>
        <iframe style="width: {PHONE_WIDTH}px; border: 0" srcdoc="{html.escape(page)}" onload="
            const page = this.contentDocument;
            seen.textContent = JSON.stringify({{
                width: page.documentElement.scrollWidth,
                text: page.body.innerText,
                injected: page.querySelectorAll('img, script, u').length,
                charts: [...page.querySelectorAll('svg')].map(chart => chart.clientWidth),
                requests: this.contentWindow.performance.getEntriesByType('resource').length,
            }})"></iframe>""",
        encoding="utf-8",
    )
    flags = ["--headless", "--no-first-run", "--hide-scrollbars", "--dump-dom"]
    for part in ("gpu", "quic", "background-networking", "component-update", "sync"):
        flags.append(f"--disable-{part}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = [browser, *flags, f"--user-data-dir={folder / 'profile'}", folder / "phone.html"]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120)
    return json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', dom.stdout)[1]))


def test_the_decision_matches_the_tables(demo):
    page, summary = written(demo)
    clients, promised = demo.row(
        "select count(*), sum(expected_profit) from uplift_audience"
    ).values()
    policy = demo.row("from uplift_policies where policy = 'model'")
    estimate, low, high = (policy[name] * 20_000 for name in ("estimate", "low", "high"))

    for text in (text_of(page), summary):
        assert f"to {clients:,} of 20,000 clients." in text
        assert re.search(rf"\+{estimate:,.0f} \(?95% interval {low:,.0f} to {high:,.0f}", text)
        assert re.search(rf"(Promised by the scores|scores promise:) \+{promised:,.0f}", text)
        assert "Did the offer work? Yes." in text


def test_the_summary_gives_the_effect_the_leaderboard_and_the_places(demo):
    _, summary = written(demo)
    effect = demo.row("from uplift_effects where target = 'outcome'")
    figures = [100 * effect[name] for name in ("naive", "estimate", "low", "high")]

    assert "booked +{:.1f} pts +{:.1f} pts {:.1f} to {:.1f}".format(*figures) in " ".join(
        summary.split()
    )
    assert "auto *" in summary and summary.isascii()
    assert f"uplift_scores in {demo.warehouse}" in summary
    assert str(demo.output / "report.html") in summary


def test_the_demo_has_every_chart(demo):
    page, _ = written(demo)
    assert set(re.findall(r"<figure>\s*<h4>(.*?)</h4>", page)) == {
        *(
            f"{kind}: {on}"
            for kind in ("Uplift curve", "Calibration")
            for on in ("profit", "booked")
        ),
        *("What each budget buys", "Uplift: booked", "Profit uplift", "IPC", "Overlap"),
        *("Against the oracle", "Predicted against true", "Predicted against true, binned"),
    }
    assert "Chosen share" in page and len(page) < 300_000


def test_the_distribution_counts_the_clients_who_gain(demo):
    share = demo.value("select avg((profit_uplift > 0)::int) from uplift_scores")
    assert f"net of costs No gain Gain Above zero for {share:.0%}" in text_of(written(demo)[0])


def test_the_page_holds_no_client_ids_and_no_outside_references(marked_up):
    page, summary = written(marked_up)
    assert "secret-" not in page + summary
    assert not re.search(r"://|<script|<link|<img|@import|url\((?!#)|href=\"(?!#)", page)


def test_the_demo_fits_a_phone(demo, tmp_path):
    seen = on_a_phone(written(demo)[0], tmp_path)
    assert (seen["width"], seen["requests"]) == (PHONE_WIDTH, 0)
    assert min(seen["charts"]) > 300


def test_markup_shows_as_text_and_long_labels_fit_a_phone(marked_up, tmp_path):
    seen = on_a_phone(written(marked_up)[0], tmp_path)
    assert (seen["width"], seen["requests"], seen["injected"]) == (PHONE_WIDTH, 0, 0)
    for name in (OFFER, LONG_OFFER[:40], FEATURE, LEVEL, CAMPAIGN, "<u>bought</u>"):
        assert name in seen["text"]


def test_a_capped_campaign_is_frozen_and_read_out(marked_up):
    page, summary = written(marked_up)
    sent = marked_up.value("select count(*) from uplift_assignments where is_sent")
    realised = marked_up.value("select max(realised) from uplift_readout")

    assert "a limit of 3,000 clients" in page and "Expected extra conversions" in page
    for text in (text_of(page), summary):
        assert f"frozen, with {sent:,} clients" in text
        assert f"+{100 * realised:.1f} pts" in text
        assert "profit" not in text.lower()


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (emptied("power", "budget_curve"), "Send nothing. There is no eligible client for whom"),
        (
            [*emptied("power"), "update uplift_totals set clients = 0"],
            "No clients to score.",
        ),
        (emptied(*EVALUATION), "trusted? Not tested."),
        (["update uplift_policies set low = -1"], "trusted? Not yet."),
        (["update uplift_policies set low = -3, estimate = -2, high = -1"], "trusted? No."),
        (["update uplift_policies set share_sent = 0"], "too small to test"),
        (["update uplift_policies set low = -1"], "Only as a test, send"),
        (["update uplift_policies set low = -3, estimate = -2, high = -1"], "Do not send"),
        (["update uplift_policies set over_everybody_low = -1"], "choice of clients is unproven"),
        ([BEATS_EVERYBODY], "trusted? Yes."),
        (["update uplift_effects set low = -1"], "Did the offer work? Not shown."),
    ],
)
def test_the_verdict_follows_the_evidence(demo_copy, changes, expected):
    for text in rendered(demo_copy, *changes):
        assert expected in text


def test_a_wide_interval_confirms_no_promise(demo_copy):
    agrees = "agrees with the held-out test"
    assert agrees in rendered(demo_copy)[0]
    assert agrees not in rendered(demo_copy, "update uplift_policies set low = 0.1, high = 9")[0]


def test_each_policy_shows_its_spend_and_whether_it_fits_the_budget(demo_copy):
    demo_copy.retarget(budget=10_000)
    policies = demo_copy.frame("from uplift_policies").set_index("policy")
    assert policies.is_over_budget["everybody"] and not policies.is_over_budget["model"]
    spend = 20_000 * policies.spend["everybody"]
    assert f"spends {spend:,.0f}: over budget" in text_of(written(demo_copy)[0])


def test_warnings_reach_both_outputs_and_stay_few(demo_copy):
    warn = (
        "insert into uplift_checks by name select 'drift' as check_name, 'warn' as status,"
        " 'Moved.' as detail from range(1000)"
    )
    for text in rendered(demo_copy, warn, BEATS_EVERYBODY):
        assert text.count("Moved.") == 3 and "997 more" in text
        assert "With care." in text


@pytest.mark.parametrize("value", ["null", "0"])
def test_missing_or_constant_figures_still_give_a_report(demo_copy, value):
    columns = demo_copy.rows(
        "select table_name, column_name from information_schema.columns"
        " join information_schema.tables using (table_name)"
        " where data_type = 'DOUBLE' and table_type = 'BASE TABLE'"
    )
    changes = ["update {table_name} set {column_name} = ".format(**row) + value for row in columns]
    for text in rendered(demo_copy, *changes):
        assert "of 20,000 clients" in text
        assert not re.search(r"\b(None|nan|inf)\b", text)


def test_sending_nothing_is_judged_by_what_everybody_would_have_lost(demo_copy):
    lost = "update uplift_policies set low = -3, estimate = -2, high = -1"
    page, _ = rendered(demo_copy, lost, *emptied("power", "budget_curve"))
    assert "Yes. On held-out clients, sending to everybody made a clear loss." in page
    assert "\N{MINUS SIGN}40,000" in page


def test_a_numeric_outcome_is_in_its_own_units(demo_copy):
    for text in rendered(demo_copy, is_conversion=False, outcome="nights"):
        assert "nights" in text and " pts" not in text
