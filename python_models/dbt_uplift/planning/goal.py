"""Which way the outcome should move."""

import re

HARMS = re.compile(
    r"churn|cancel|unsub|default|complain|attrit|refund|fraud|delinq|chargeback|abandon|arrears"
    r"|overdue|terminat|opt(ed)? ?out|drop(ped)? ?out|\b(laps|bounce|defect|spam)"
    r"|\b(left|lost|exited|quit)\b"
)


def goal_problems(outcome: str, goal: str | None) -> list[str]:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", outcome).lower()
    if goal or not HARMS.search(words):
        return []
    return [
        f'The outcome "{outcome}" is named like a harm. Train with uplift_goal: decrease to have '
        "less of it, or set uplift_goal: increase to have more."
    ]
