"""What half, this, double and the best budget would buy."""

from dataclasses import dataclass, replace

from dbt_uplift.report.findings import Findings
from dbt_uplift.report.rows import Row, first, total, where


@dataclass(frozen=True)
class Budget:
    name: str
    amount: float
    clients: float
    promised: float
    earned: Row | None
    is_planned: bool = False
    has_surplus: bool = False  # it is more than is worth spending


def budgets(findings: Findings) -> list[Budget]:
    """From the least. There are none where nothing is sent, or sending is free."""
    spend, curve = total(findings.audience, "expected_spend"), findings.budget_curve
    if not (spend and curve):
        return []
    clients = total(findings.audience, "clients")
    planned = Budget("This plan", spend, clients, findings.promised, findings.earned, True)
    best = _level("Best", curve[-1])
    # The curve comes from a sample, so where nothing holds the plan back, the plan is its end.
    if not where(findings.caps, is_binding=True) or best.amount <= spend:
        best = planned = replace(planned, name="This plan, the best")
    found = [planned] if best is planned else [planned, best]
    for name, times in (("Half", 0.5), ("Double", 2)):
        if row := first(curve, times_audience=times):
            found.append(_level(name, row))
        elif times > 1:
            found.append(
                replace(best, name=name, amount=times * spend, is_planned=False, has_surplus=True)
            )
    return sorted(found, key=lambda budget: budget.amount)


def _level(name: str, row: Row) -> Budget:
    return Budget(name, row["spend"], row["clients"], row["expected"], row)
