"""The condition on which every figure rests, unless the past campaign's chances were logged."""

from dbt_uplift.report.findings import Findings
from dbt_uplift.report.rows import Row, ordered, where
from dbt_uplift.report.wording import label, percent, side_of_zero

CONDITION = (
    "These figures hold only if the past campaign was random, or the features hold all that decided"
    " who got the offer. If you know each client's chance of it, set uplift_propensity."
)


def condition(findings: Findings) -> list[str]:
    """The condition, and then by what margin it may fail."""
    if not findings.effects or findings.is_logged:
        return []
    row = _weakest(findings)
    return [CONDITION, *([_margin(findings, row)] if row else [])]


def _weakest(findings: Findings) -> Row | None:
    """Of the offers sent. Targeting can pay with no profit on average: then the outcome counts."""
    offers = [row["offer"] for row in findings.audience] or findings.run.offers
    rows = [
        row
        for row in ordered(findings.sensitivity, "robustness_value")
        if row["offer"] in offers and row["robustness_value"] is not None
    ]
    gains = [row for row in where(rows, target=findings.target) if row["estimate"] > 0]
    return next(iter(gains or where(rows, target="outcome")), None)


def _margin(findings: Findings, row: Row) -> str:
    result = "profit" if row["target"] == "profit" else f"“{label(findings.run.outcome)}”"
    offer = "the offer" if len(findings.run.offers) == 1 else f"“{label(row['offer'])}”"
    text = (
        f"A hidden factor would erase the average effect of {offer} on {result} if it explained"
        f" {percent(row['robustness_value'])} of what the features miss, both in who got the offer"
        f" and in {result}."
    )
    if row["feature"] is None:
        return text
    text += (
        f" For comparison, the strongest feature, “{label(row['feature'])}”, explains"
        f" {percent(row['feature_treatment_share'])} and"
        f" {percent(row['feature_outcome_share'])}."
    )
    if side_of_zero(row["low"], row["high"]):
        return (
            f"{text} A hidden factor that strong would not erase the effect; a stronger one might."
        )
    return f"{text} With a hidden factor that strong, there may be no effect at all."
