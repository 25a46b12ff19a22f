"""The one verdict, from which the headline, the page's title and the summary all follow."""

from dataclasses import dataclass
from enum import Enum, auto

from dbt_uplift.report import bias, remarks
from dbt_uplift.report.campaign import campaign_notes
from dbt_uplift.report.findings import Findings
from dbt_uplift.report.remarks import Remark
from dbt_uplift.report.rows import total
from dbt_uplift.report.wording import aim_of, count, counted, label, number, percent, side_of_zero

FLAG_LABELS = {"1", "1.0", "true", "yes", "treated", "treatment"}


class Standing(Enum):
    NO_CLIENTS = auto()
    NOBODY_CHOSEN = auto()
    HELD_BACK = auto()  # the scores would choose clients, but the evidence is too weak
    UNTESTED = auto()  # there is an audience, and no figure for it
    LOSES = auto()
    UNCLEAR = auto()
    GAINS = auto()


@dataclass(frozen=True)
class Verdict:
    headline: str
    reason: str
    worked: Remark  # did the offer work?
    targeting: Remark  # does choosing clients add anything?
    trust: Remark
    condition: list[str]  # of that trust
    evidence: list[Remark]
    campaign: list[str]

    @classmethod
    def of(cls, findings: Findings) -> Verdict:
        standing = _standing(findings)
        targeting = remarks.on_targeting(findings)
        trust = _trust(findings, standing, targeting)
        return cls(
            headline=f"Aim: {aim_of(findings.run)}. {_headline(findings, standing)}",
            reason=_reason(findings, standing),
            worked=remarks.on_offers(findings),
            targeting=targeting,
            trust=trust if findings.is_logged else _on_condition(trust, standing),
            condition=bias.condition(findings),
            evidence=[*remarks.on_promise(findings), remarks.on_checks(findings)],
            campaign=campaign_notes(findings),
        )


def _standing(findings: Findings) -> Standing:
    if not findings.totals["clients"]:
        return Standing.NO_CLIENTS
    if not findings.audience:
        is_held_back = findings.run.is_held_back and findings.has_worthwhile_clients
        return Standing.HELD_BACK if is_held_back else Standing.NOBODY_CHOSEN
    if not findings.earned:
        return Standing.UNTESTED
    side = side_of_zero(findings.earned["low"], findings.earned["high"])
    return {-1: Standing.LOSES, 0: Standing.UNCLEAR, 1: Standing.GAINS}[side]


def _headline(findings: Findings, standing: Standing) -> str:
    return {
        Standing.NO_CLIENTS: "No clients to score.",
        Standing.NOBODY_CHOSEN: "Send nothing.",
        Standing.HELD_BACK: "Send nothing yet.",
        Standing.UNTESTED: "Untested: the scores would send {}.",
        Standing.LOSES: "Do not send {}.",
        Standing.UNCLEAR: "Only as a test, send {}.",
        Standing.GAINS: "Send {}.",
    }[standing].format(_what_to_whom(findings) if findings.audience else "")


def _what_to_whom(findings: Findings) -> str:
    audience, eligible = findings.audience, findings.eligible_clients
    what = f"“{label(audience[0]['offer'])}”"
    if len(audience) > 1:
        what = f"one of {len(audience)} offers"
    elif len(findings.run.offers) == 1 and audience[0]["offer"].lower() in FLAG_LABELS:
        what = "the offer"
    clients = total(audience, "clients")
    share = "all" if clients == eligible else f"{count(clients)} of"
    noun = "client" if eligible == findings.totals["clients"] else "eligible client"
    return f"{what} to {share} {counted(eligible, noun)}"


def _reason(findings: Findings, standing: Standing) -> str:
    run, totals = findings.run, findings.totals
    aim = "earn more than it costs" if findings.target == "profit" else aim_of(run)
    if standing is Standing.NO_CLIENTS:
        return "The list of clients is empty, so this report covers the past campaign only."
    if standing is Standing.HELD_BACK:
        return _why_held_back(findings)
    if findings.audience and findings.is_capped:
        return f"These are the clients expected to gain the most within {_caps(findings)}."
    if findings.audience:
        return f"For each one chosen, the offer is expected to {aim}."
    if not totals["eligible_clients"]:
        return "No client is eligible for an offer."
    if run.new_offers and not findings.policies:
        return "The model scores none of the offers in uplift_offers."
    if not totals["has_supported"]:
        return "The history holds nobody comparable to the eligible clients."
    if findings.has_worthwhile_clients and findings.is_capped:
        return f"No worthwhile offer fits within {_caps(findings)}."
    return f"There is no eligible client for whom an offer is expected to {aim}."


def _why_held_back(findings: Findings) -> str:
    run = findings.run
    text = (
        "The past campaign does not show that the model's choices beat sending nothing, at the"
        f" {percent(run.confidence)} that uplift_confidence asks for."
    )
    if run.clients_to_settle:
        text += (
            f" A test on about {count(run.clients_to_settle)} clients like its choices, split as"
            " the past campaign was, would settle whether they gain what it forecasts."
        )
    return text


def _caps(findings: Findings) -> str:
    run = findings.run
    caps = [] if run.budget is None else [f"a budget of {number(run.budget)}"]
    caps += ["the stock"] * any(row["cap"] == "stock" for row in findings.caps)
    if run.max_clients is not None:
        caps.append(f"a limit of {counted(run.max_clients, 'client')}")
    return " and ".join(caps)


def _on_condition(trust: Remark, standing: Standing) -> Remark:
    """No test on past clients can see a bias in who got the offer."""
    condition = "if the past campaign was a fair test."
    if trust.tone == "good":
        return Remark("unsure", f"Only {condition} {trust.text.removeprefix('Yes. ')}")
    if standing is Standing.GAINS:
        return Remark("unsure", f"{trust.text} The gain is real only {condition}")
    return trust


def _trust(findings: Findings, standing: Standing, targeting: Remark) -> Remark:
    if not findings.leaderboard:
        return Remark("unsure", "Not tested. The model was stored with no evidence: train again.")
    if findings.uncovered:
        return Remark("unsure", f"Not for this list. {findings.uncovered}")
    match standing:
        case Standing.NO_CLIENTS | Standing.NOBODY_CHOSEN:
            return remarks.on_sending_nothing(findings)
        case Standing.UNTESTED:
            return Remark("unsure", "Not yet. The audience is too small to test on past clients.")
        case Standing.HELD_BACK | Standing.UNCLEAR:
            return Remark("unsure", "Not yet. The gain could be chance, so test it first.")
        case Standing.LOSES:
            return Remark("bad", "No. On past clients, this did worse than sending nothing.")
    if targeting.tone == "bad":
        return Remark("unsure", "In part. Sending gains, but a simpler rule gained more.")
    if targeting.tone == "unsure":
        return Remark("unsure", "In part. Sending gains, but the choice of clients is unproven.")
    if findings.warnings:
        return Remark("unsure", "With care. It gained on past clients, but read the warnings.")
    return Remark("good", "Yes. Its choices gained on past clients that it had never seen.")
