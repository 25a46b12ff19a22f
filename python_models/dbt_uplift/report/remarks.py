"""Single findings in plain words. Only an interval that rules something out earns "good"."""

from dataclasses import dataclass
from typing import Literal

from dbt_uplift.report.findings import Findings
from dbt_uplift.report.rows import Row, where
from dbt_uplift.report.wording import TOTAL, count, counted, label, side_of_zero, units_of

Tone = Literal["good", "unsure", "bad"]
TONES: dict[int, Tone] = {1: "good", 0: "unsure", -1: "bad"}


@dataclass(frozen=True)
class Remark:
    tone: Tone
    text: str


def on_offers(findings: Findings) -> Remark:
    """Whether they moved the outcome on average, and whether that paid."""
    if not findings.effects:
        return Remark("unsure", "Not known: the model was stored with no evidence.")
    outcome, offers = f"“{label(findings.run.outcome)}”", findings.run.offers

    def clearly(target: str, side: int) -> list[str]:
        rows = where(findings.effects, target=target)
        return [row["offer"] for row in rows if side_of_zero(row["low"], row["high"]) == side]

    def named(found: list[str]) -> str:
        if len(offers) == 1:
            return "it"
        return (
            f"“{label(found[0])}”" if len(found) == 1 else f"{len(found)} of {len(offers)} offers"
        )

    better, worse = ("lowered", "raised") if findings.run.lowers_outcome else ("raised", "lowered")
    helped, harmed = clearly("outcome", 1), clearly("outcome", -1)
    if not helped and harmed:
        return Remark("bad", f"No. On average, {named(harmed)} {worse} {outcome}.")
    if not helped:
        return Remark("unsure", f"Not shown. On average, the change in {outcome} could be chance.")
    text = f"Yes. On average, {named(helped)} {better} {outcome}"
    if findings.target == "outcome":
        return Remark("good", f"{text}.")
    if paid := clearly("profit", 1):
        return Remark("good", f"{text}, and {named(paid)} earned more than the cost.")
    is_loss = len(clearly("profit", -1)) == len(offers)
    return Remark("unsure", f"{text}, but {'at a loss' if is_loss else 'with no clear profit'}.")


def on_targeting(findings: Findings) -> Remark:
    # Under a cap, sending to everybody is not an option.
    column, rival = (
        ("over_likely_buyers", "sending to as many likely buyers")
        if findings.is_capped
        else ("over_everybody", "sending to everybody")
    )
    lead = findings.policy_total("model", column)
    if not (lead and findings.audience):
        ranks = where(
            findings.leaderboard, target=findings.target, is_chosen=True, beats_random=True
        )
        found = "ranks past clients" if ranks else "is not shown to rank clients"
        return Remark("unsure", f"Not shown for this list. The model {found} better than chance.")
    if lead["low"] == lead["high"] == 0:
        return Remark("unsure", f"No. It is the same as {rival}.")
    side = side_of_zero(lead["low"], lead["high"])
    finding = {1: "Yes. It beats", 0: "Not shown. It is not clearly ahead of", -1: "No. It trails"}
    return Remark(TONES[side], f"{finding[side]} {rival}: {_with_interval(lead)}.")


def on_sending_nothing(findings: Findings) -> Remark:
    everybody = findings.policy_total("everybody")
    if not everybody or findings.has_worthwhile_clients:
        return Remark("unsure", "Not tested, as there is no audience.")
    side = side_of_zero(everybody["low"], everybody["high"])
    finding = {
        -1: "Yes. On past clients, sending to everybody made a clear loss",
        0: "In part. Sending to everybody shows neither a clear gain nor a clear loss",
        1: "No. On past clients, sending to everybody made a clear gain",
    }[side]
    gain = units_of(findings.run)[findings.target].gain
    return Remark(TONES[-side], f"{finding}. It would bring {_with_interval(everybody)} in {gain}.")


def on_promise(findings: Findings) -> list[Remark]:
    earned, promised = findings.earned, findings.promised
    if not (earned and findings.audience):
        return []
    if promised > earned["high"]:
        return [Remark("unsure", "The model forecasts more than past clients bear out.")]
    if promised < earned["low"]:
        return [Remark("unsure", "The model forecasts less than it gained on past clients.")]
    if earned["high"] - earned["low"] > promised:
        return [Remark("unsure", "The test on past clients is too rough to confirm the forecast.")]
    return [Remark("good", "The model's forecast agrees with the test on past clients.")]


def on_checks(findings: Findings) -> Remark:
    passed = count(len(findings.passed_checks))
    if findings.warnings:
        warnings = counted(len(findings.warnings), "warning")
        return Remark("unsure", f"The checks on the data gave {warnings}; {passed} passed.")
    return Remark("good", f"All {passed} checks on the data passed.")


def _with_interval(figure: Row) -> str:
    interval = TOTAL.interval(figure["low"], figure["high"])
    return f"{TOTAL.effect(figure['estimate'])} (likely {interval})"
