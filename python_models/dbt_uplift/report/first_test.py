"""A first test in plain words: its size, and what it can show."""

from dbt_uplift.report.campaign import campaign_notes
from dbt_uplift.report.findings import Findings
from dbt_uplift.report.rows import Row, total
from dbt_uplift.report.wording import count, counted, label, number


def describe(findings: Findings) -> list[str]:
    """The headline, and then the other sentences."""
    run, arms = findings.run, findings.power
    sent = total(arms, "clients") - total(arms, "holdout_clients")
    if not sent:
        return [
            "No first test: no eligible client fits within the caps.",
            *campaign_notes(findings),
        ]
    spend = total(arms, "expected_spend")
    return [
        f"A first test: send {'one of the offers' if len(arms) > 1 else 'the offer'}, at random, to"
        f" {count(sent)} of {counted(findings.eligible_clients, 'eligible client')}.",
        *([f"The expected spend is {number(spend)} (uplift_new_cost)."] if spend else []),
        f"These figures take it that {number(100 * run.base_rate)}% convert with no offer"
        " (uplift_base_rate), and ask for an 80% chance that an effect shows.",
        *(_on_offer(arm, run.wanted_effect) for arm in arms),
        *campaign_notes(findings),
        "Set uplift_campaign to freeze it."
        if run.campaign is None
        else "When the outcomes are in, set uplift_results and uplift_outcome to train a model.",
    ]


def _on_offer(arm: Row, wanted: float) -> str:
    text = (
        f"“{label(arm['offer'])}”: {count(arm['clients'] - arm['holdout_clients'])} are sent it, "
        f"against {count(arm['holdout_clients'])} who get nothing."
    )
    if arm["detectable"] is None:
        return f"{text} What that can detect is not known, with clusters or an empty side."
    return (
        f"{text} That can detect a rise of {number(100 * arm['detectable'])} percentage points. "
        f"A rise of {number(100 * wanted)} (uplift_wanted_effect) needs a test of "
        f"{counted(arm['clients_needed'], 'client')}."
    )
