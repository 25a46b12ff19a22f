"""The report and the summary: on real runs, and on the demo's tables altered for rare cases."""

import re

import pytest

from dbt_uplift.report.charts import overlap
from tests.reports import findings_of, rendered, text_of, written

EVALUATION = ["effects", "leaderboard", "curves", "calibration", "policies"]
BEATS_EVERYBODY = "update uplift_policies set over_everybody_low = 0.1"
LOGGED = "update uplift_sensitivity set is_logged = true"


def emptied(*tables):
    return [f"delete from uplift_{table}" for table in tables]


def test_the_decision_matches_the_tables(demo):
    page, summary = written(demo)
    clients, promised = demo.row(
        "select count(*), sum(expected_profit) from uplift_audience"
    ).values()
    policy = demo.row("from uplift_policies where policy = 'model'")
    estimate, low, high = (policy[name] * 20_000 for name in ("estimate", "low", "high"))

    for text in (text_of(page), summary):
        assert f"to {clients:,} of 20,000 clients." in text
        assert re.search(
            rf"\+{estimate:,.0f} (Likely|\(95% interval) {low:,.0f} to {high:,.0f}", text
        )
        assert re.search(rf"(The model's forecast|model forecasts:) \+{promised:,.0f}", text)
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
    assert set(re.findall(r"<figure>\s*<h4>(.*?)<", page)) == {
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
        ([BEATS_EVERYBODY, LOGGED], "trusted? Yes."),
        ([BEATS_EVERYBODY], "trusted? Only if the past campaign was a fair test."),
        ([], "The gain is real only if the past campaign was a fair test."),
        ([BEATS_EVERYBODY, *emptied("sensitivity")], "trusted? Only if"),
        (["update uplift_effects set low = -1"], "Did the offer work? Not shown."),
    ],
)
def test_the_verdict_follows_the_evidence(demo_copy, changes, expected):
    for text in rendered(demo_copy, *changes):
        assert expected in text


def test_a_wide_interval_confirms_no_promise(demo_copy):
    agrees = "agrees with the test on past clients"
    assert agrees in rendered(demo_copy)[0]
    assert agrees not in rendered(demo_copy, "update uplift_policies set low = 0.1, high = 9")[0]


def test_each_policy_and_each_budget_shows_its_spend(demo_copy):
    demo_copy.retarget(budget=10_000)
    policies = demo_copy.frame("from uplift_policies").set_index("policy")
    assert policies.is_over_budget["everybody"] and not policies.is_over_budget["model"]
    spend = 20_000 * policies.spend["everybody"]
    page = text_of(written(demo_copy)[0])
    assert f"spends {spend:,.0f}: over budget" in page

    # The other budgets' forecasts are what the clients' scores add up to.
    scores = demo_copy.frame("from uplift_scores where supported and profit_uplift > 0")
    scores = scores.iloc[(-scores.profit_uplift / scores.expected_cost).argsort()]
    for name, budget in {"Half": 5000, "This plan": 10_000, "Double": 20_000, "Best": 1e9}.items():
        within = scores[scores.expected_cost.cumsum() <= budget]
        shown = re.search(rf"{name}: ([\d,]+) ([\d,]+) \+([\d,]+)", page).groups()
        assert [int(each.replace(",", "")) for each in shown] == pytest.approx(
            [within.expected_cost.sum(), len(within), within.profit_uplift.sum()], rel=0.005
        )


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
    page, _ = rendered(demo_copy, lost, LOGGED, *emptied("power", "budget_curve"))
    assert "Yes. On past clients, sending to everybody made a clear loss." in page
    assert "\N{MINUS SIGN}40,000" in page


def test_a_numeric_outcome_is_in_its_own_units(demo_copy):
    for text in rendered(demo_copy, is_conversion=False, outcome="nights"):
        assert "nights" in text and " pts" not in text


def test_the_verdict_states_its_condition_and_margin_unless_the_chances_were_logged(demo_copy):
    row = demo_copy.row("from uplift_sensitivity where target = 'profit'")
    condition = "hold only if the past campaign was random"
    for text in rendered(demo_copy, "update uplift_sensitivity set low = 0.1"):
        assert condition in text and "would not erase the effect" in text
        assert f"on profit if it explained {row['robustness_value']:.0%} of" in text
        assert re.search(rf"strongest feature, .{row['feature']}., explains", text)
    for text in rendered(demo_copy, "update uplift_sensitivity set low = -1"):
        assert "there may be no effect at all" in text
    for text in rendered(demo_copy, "update uplift_sensitivity set robustness_value = null"):
        assert condition in text and "erase" not in text
    for text in rendered(demo_copy, LOGGED):
        assert condition not in text


def test_the_rules_describe_the_audience_and_stand_beside_the_model(demo):
    page = text_of(written(demo)[0])
    rules = demo.rows("from uplift_rules where offer is not null order by eligible_clients desc")
    assert f"Roughly, clients whose {rules[0]['description']}" in page
    for rule in rules:
        clients = rule["eligible_clients"]
        assert (
            f"{rule['description']} voucher {clients:,} {clients * rule['estimate']:+,.0f}" in page
        )
    earned = 20_000 * demo.frame("from uplift_policies").set_index("policy").estimate
    assert re.search(rf"rules earn \+{earned['rules']:,.0f} .* list \+{earned['model']:,.0f}", page)


def test_rules_that_stray_from_the_list_do_not_pass_for_it(demo_copy):
    for text in rendered(demo_copy, "update uplift_rules set eligible_clients = 10"):
        assert "The simple rules would send it to" in text and "Roughly" not in text
    for text in rendered(demo_copy, "update uplift_rules set offer = null"):
        assert "No rule singles them out, but channel is paid_search for" in text


def test_with_no_budget_the_plan_is_the_best_and_double_buys_no_more(demo):
    page = text_of(written(demo)[0])
    clients, spend = demo.row("select count(*), sum(expected_cost) from uplift_audience").values()
    half = demo.row("from uplift_budget_curve where times_audience = 0.5")
    assert f"Half: {spend / 2:,.0f} {half['clients']:,} +{half['expected']:,.0f}" in page
    assert f"This plan, the best: {spend:,.0f} {clients:,} " in page
    assert f"Double: {2 * spend:,.0f} more than is worth spending {clients:,} " in page


@pytest.mark.parametrize(
    ("live", "gain", "why"),
    [
        ([], "gain", "left out by uplift_offers"),
        (["gift"], "null", "no eligible client is like those who got the offer before"),
        (["gift"], "-1", "the offer is not expected to earn more than it costs"),
        (["gift"], "gain - 0.1", "wherever the offer would gain, another gains more"),
    ],
)
def test_an_offer_that_is_not_sent_has_its_reason(demo_copy, live, gain, why):
    with_gift = (
        "create or replace table uplift_sample_options as from uplift_sample_options union all"
        f" select * replace ('gift' as offer, {gain} as gain) from uplift_sample_options"
        f" where {gain} is not null"
    )
    offers = {"offers": ["voucher", "gift"], "live_offers": ["voucher", *live]}
    for text in rendered(demo_copy, with_gift, **offers):
        assert f"is not sent: {why}" in text


def test_one_score_for_all_is_said_and_not_drawn_as_one_dot(demo_copy):
    page, _ = rendered(demo_copy, "delete from uplift_calibration where bin > 1")
    assert "no groups to compare" in page and "Observed, with interval" not in page


def test_equal_bars_stand_side_by_side(demo_copy):
    one_bin = "delete from uplift_overlap where bin <> 19"
    svg = str(overlap(findings_of(demo_copy, one_bin), "voucher").svg)
    control, offer = (
        [float(x) for x in re.findall(r"([\d.]+),", path)]
        for path in re.findall(r'd="([^"]*)" fill=', svg)
    )
    assert min(control) + 2 < max(control) <= min(offer) < max(offer) - 2
