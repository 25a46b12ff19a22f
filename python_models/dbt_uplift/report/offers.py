"""Who gets each offer, or why nobody does, in a sentence."""

from dataclasses import dataclass

from dbt_uplift.report.findings import Findings
from dbt_uplift.report.rows import Row, first, grouped, ordered, total, where
from dbt_uplift.report.wording import aim_of, counted, label, percent

LISTED_OFFERS = 4
RULES_IN_A_SENTENCE = 2
RULE_WIDTH = 200
NEAR = 1.5  # the ratio of sizes up to which rules pass for the list


@dataclass(frozen=True)
class Offers:
    sent: list[tuple[Row, str]]  # rows of the audience, each with its sentence
    notes: list[str]

    @classmethod
    def of(cls, findings: Findings) -> Offers:
        listed, unlisted = findings.audience[:LISTED_OFFERS], findings.audience[LISTED_OFFERS:]
        unsent = [{"offer": name, "why": _why_not(findings, name)} for name in findings.unsent]
        notes = [f"And {counted(len(unlisted), 'more offer')}, in uplift_audience."] * bool(
            unlisted
        )
        notes += [
            f"{_named([row['offer'] for row in rows])} not sent: {why}."
            for why, rows in grouped(unsent, "why").items()
        ]
        return cls([(row, _who(findings, row)) for row in listed], notes)


def _who(findings: Findings, sent: Row) -> str:
    if sent["clients"] == findings.eligible_clients:
        return "That is everyone who is eligible."
    rules = ordered(where(findings.rules, offer=sent["offer"]), "-eligible_clients")
    if not rules or len(findings.rules) == 1:
        return _by_trait(findings, sent["offer"])
    reach = total(rules, "eligible_clients")
    lead = "Roughly, clients"
    # A cap leaves a choice among clients who gain alike, and the rules may make another.
    if where(findings.caps, is_binding=True) or not 1 / NEAR < reach / sent["clients"] < NEAR:
        lead = f"The simple rules would send it to {counted(reach, 'client')}: those"
    whose = [f"whose {label(rule['description'], RULE_WIDTH)}" for rule in rules]
    text = f"{lead} {'; and those '.join(whose[:RULES_IN_A_SENTENCE])}"
    rest = len(whose[RULES_IN_A_SENTENCE:])
    return f"{text}; and {counted(rest, 'smaller group')} in the rules." if rest else f"{text}."


def _by_trait(findings: Findings, offer: str) -> str:
    """Under a cap, the rules may leave out an offer that the list sends."""
    trait = first(findings.profile, offer=offer)
    if not trait:
        return "No simple rule sets these clients apart, so use the list."
    value = findings.value_of(trait["feature"], trait["label"])
    return (
        f"No rule singles them out, but {label(trait['feature'])} is {label(value)} for"
        f" {percent(trait['audience_share'])} of them, against {percent(trait['rest_share'])} of"
        " the other clients."
    )


def _why_not(findings: Findings, offer: str) -> str:
    if offer not in findings.run.live_offers:
        return "left out by uplift_offers"
    if first(findings.caps, cap="stock", subject=offer, allowed=0):
        return "out of stock"
    options = first(findings.options, offer=offer)
    if not (options and options["comparable"]):
        return "no eligible client is like those who got the offer before"
    if not options["worthwhile"]:
        aim = "earn more than it costs" if findings.target == "profit" else aim_of(findings.run)
        return f"the offer is not expected to {aim} for these clients"
    if options["best"] and findings.is_capped:
        return "within the limits, other offers gain more for what they use up"
    return "wherever the offer would gain, another gains more"


def _named(offers: list[str]) -> str:
    if len(offers) == 1:
        return f"“{label(offers[0])}” is"
    names = [f"“{label(offer)}”" for offer in offers[:LISTED_OFFERS]]
    names += [f"{len(offers) - len(names)} more"] * (len(offers) > len(names))
    return f"{', '.join(names[:-1])} and {names[-1]} are"
