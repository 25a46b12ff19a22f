"""The decision in plain words: whom to send what, what it earns, and how sure that is."""

from dataclasses import dataclass
from typing import Literal

from dbt_uplift.report.campaign import campaign_notes
from dbt_uplift.report.findings import Findings
from dbt_uplift.report.rows import Row, total, where
from dbt_uplift.report.wording import TOTAL, count, counted, label, number, side_of_zero, units_of

Tone = Literal["good", "unsure", "bad"]


@dataclass(frozen=True)
class Remark:
    tone: Tone
    text: str


@dataclass(frozen=True)
class Decision:
    headline: str
    reason: str
    campaign: list[str]
    trust: Remark
    evidence: list[Remark]

    @classmethod
    def of(cls, findings: Findings) -> "Decision":
        if findings.audience:
            headline, reason = _whom_to_send(findings), _why_them(findings)
            trust, evidence = _trust_in_audience(findings)
        else:
            headline = (
                "Send nothing." if findings.totals["sampled_scores"] else "No clients to score."
            )
            reason = _why_nobody(findings)
            trust, evidence = _trust_without_audience(findings)
        return cls(
            headline, reason, campaign_notes(findings), trust, [*evidence, _checks(findings)]
        )


FLAG_LABELS = {"1", "1.0", "true", "yes", "treated", "treatment"}
UNTESTED = Remark("unsure", "Not tested in this run.")
TOO_SMALL = Remark("unsure", "Not yet. The audience is too small to test on held-out clients.")
NO_EVALUATION = Remark(
    "unsure",
    "This model was stored with no held-out rows. Train again to test it.",
)


def _whom_to_send(findings: Findings) -> str:
    audience, eligible = findings.audience, findings.eligible_clients
    what = f"“{label(audience[0]['offer'])}”"
    if len(audience) > 1:
        what = f"one of {len(audience)} offers"
    elif len(findings.run.offers) == 1 and audience[0]["offer"].lower() in FLAG_LABELS:
        what = "the offer"
    clients = total(audience, "clients")
    if not eligible:
        return f"Send {what} to {counted(clients, 'client')}."
    share = "all" if clients == eligible else f"{count(clients)} of"
    are_all_eligible = findings.totals["sampled_eligible"] == findings.totals["sampled_scores"]
    noun = "client" if are_all_eligible else "eligible client"
    return f"Send {what} to {share} {counted(eligible, noun)}."


def _aim(findings: Findings) -> str:
    if findings.target == "profit":
        return "earn more than it costs"
    return f"raise “{label(findings.run.outcome)}”"


def _caps(findings: Findings) -> str:
    run = findings.run
    caps = [] if run.budget is None else [f"a budget of {number(run.budget)}"]
    if run.max_clients is not None:
        caps.append(f"a limit of {counted(run.max_clients, 'client')}")
    return " and ".join(caps)


def _why_them(findings: Findings) -> str:
    if findings.is_capped:
        return f"These are the clients expected to gain the most within {_caps(findings)}."
    return f"For each one chosen, the offer is expected to {_aim(findings)}."


def _why_nobody(findings: Findings) -> str:
    if not findings.totals["sampled_scores"]:
        return "The list of clients is empty, so this report covers the past campaign only."
    if not findings.totals["sampled_eligible"]:
        return "No client is eligible for an offer."
    if not findings.totals["sampled_supported"]:
        return "The history holds nobody comparable to the eligible clients."
    if _has_worthwhile_clients(findings) and findings.is_capped:
        return f"No worthwhile offer fits within {_caps(findings)}."
    return f"There is no eligible client for whom an offer is expected to {_aim(findings)}."


def _has_worthwhile_clients(findings: Findings) -> bool:
    return total(findings.budget_curve, "clients") > 0


def _trust_in_audience(findings: Findings) -> tuple[Remark, list[Remark]]:
    earned = findings.earned
    if not findings.leaderboard:
        return UNTESTED, [NO_EVALUATION]
    if not earned:
        return TOO_SMALL, []
    side = side_of_zero(earned["low"], earned["high"])
    ranking = _ranking(findings, [row["offer"] for row in findings.audience])
    rival = _against_rival(findings)
    if side < 0:
        trust = Remark(
            "bad", "No. On held-out clients, this choice did worse than sending nothing."
        )
    elif side == 0:
        trust = Remark("unsure", "Not yet. The held-out gain could be chance, so test it first.")
    elif ranking.tone != "good":
        trust = Remark("unsure", "In part. Sending gains, but the choice of clients is unproven.")
    elif any(remark.tone == "bad" for remark in rival):
        trust = Remark("unsure", "In part. Sending gains, but a simpler rule gained more.")
    elif findings.warnings:
        trust = Remark("unsure", "With care. It gained on held-out clients, but read the warnings.")
    else:
        trust = Remark("good", "Yes. Its choices gained on past clients that it had never seen.")
    return trust, [ranking, *rival, _promise(findings, earned)]


def _trust_without_audience(findings: Findings) -> tuple[Remark, list[Remark]]:
    if not findings.leaderboard:
        return UNTESTED, [NO_EVALUATION]
    everybody = findings.policy_total("everybody")
    if (
        not everybody
        or not findings.totals["sampled_supported"]
        or _has_worthwhile_clients(findings)
    ):
        return _ranking(findings, findings.run.offers), []
    gain = units_of(findings.run)[findings.target].gain
    figure = f"Sending to everybody would bring {_with_interval(everybody)} in {gain}."
    trust = {
        -1: Remark("good", "Yes. On held-out clients, sending to everybody made a clear loss."),
        0: Remark(
            "unsure", "In part. Held-out clients show neither a clear gain nor a clear loss."
        ),
        1: Remark("bad", "No. On held-out clients, sending to everybody made a clear gain."),
    }[side_of_zero(everybody["low"], everybody["high"])]
    return trust, [Remark(trust.tone, figure)]


def _ranking(findings: Findings, offers: list[str]) -> Remark:
    proven = where(findings.leaderboard, target=findings.target, is_chosen=True, beats_random=True)
    winners = sum(row["offer"] in offers for row in proven)
    if winners == len(offers):
        return Remark("good", "It ranks clients clearly better than chance.")
    if winners:
        text = f"It ranks clients clearly better than chance for {winners} of {len(offers)} offers."
        return Remark("unsure", text)
    return Remark("unsure", "It does not rank clients clearly better than chance.")


def _against_rival(findings: Findings) -> list[Remark]:
    # Under a cap, sending to everybody is not an option.
    column, rival = (
        ("over_likely_buyers", "sending to as many likely buyers")
        if findings.is_capped
        else ("over_everybody", "sending to everybody")
    )
    lead = findings.policy_total("model", column)
    if not lead or lead["low"] == lead["high"] == 0:
        return []
    verdicts: dict[int, tuple[Tone, str]] = {
        1: ("good", "beats"),
        0: ("unsure", "is not clearly ahead of"),
        -1: ("bad", "falls behind"),
    }
    tone, verb = verdicts[side_of_zero(lead["low"], lead["high"])]
    return [Remark(tone, f"It {verb} {rival}: {_with_interval(lead)}.")]


def _promise(findings: Findings, earned: Row) -> Remark:
    if findings.promised > earned["high"]:
        return Remark("unsure", "The scores promise more than the held-out test bears out.")
    if findings.promised < earned["low"]:
        return Remark("unsure", "The scores promise less than the held-out test found.")
    return Remark("good", "What the scores promise agrees with the held-out test.")


def _checks(findings: Findings) -> Remark:
    passed = count(len(findings.passed_checks))
    if findings.warnings:
        warnings = counted(len(findings.warnings), "warning")
        return Remark("unsure", f"The checks gave {warnings}; {passed} passed.")
    return Remark("good", f"All {passed} checks passed.")


def _with_interval(figure: Row) -> str:
    return f"{TOTAL.effect(figure['estimate'])} ({TOTAL.interval(figure['low'], figure['high'])})"
