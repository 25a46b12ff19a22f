"""The next campaign in plain words: its period, holdout, caps and harms, and who is left out."""

from dbt_uplift.outputs.run import Run
from dbt_uplift.report.findings import Findings
from dbt_uplift.report.rows import Row, grouped, total, where
from dbt_uplift.report.wording import TOTAL, count, counted, label, number, units_of

LISTED_CAPS = 3  # of each kind


def campaign_notes(findings: Findings) -> list[str]:
    totals, campaign, notes = findings.totals, findings.run.campaign, _period(findings.run)
    if campaign is not None:
        notes.append(
            f"The campaign “{label(campaign)}” is frozen, with"
            f" {counted(total(findings.frozen, 'sent_clients'), 'client')} to send to and"
            f" {count(total(findings.frozen, 'holdout_clients'))} withheld at random, to measure"
            " its effect."
        )
    for name in findings.pending:
        until = findings.run.pending.get(name) or findings.run.pending[None]
        notes.append(f"The read-out of “{label(name)}” is pending until {until}.")
    notes += [
        f"“{label(row['campaign'])}” counts as sent {count(int(row['days']))} days before it was"
        " frozen (uplift_as_of). If it went out later, its read-out is of the wrong days."
        for row in findings.backdated
    ]
    if totals["explored"]:
        notes.append(
            f"Exploration {'would send' if campaign is None else 'sends'} a random offer to"
            f" {counted(totals['explored'], 'client')}, at an expected spend of"
            f" {number(totals['exploration_spend'])}, for"
            f" {TOTAL.effect(totals['exploration_gain'] or 0)}"
            f" in {units_of(findings.run)[findings.target].gain}."
        )
    notes += [
        f"“{label(offer)}” is new, so it is only sent at random, at an assumed spend of"
        f" {number(cost)} a send (uplift_new_cost)."
        for offer, cost in findings.run.new_offers.items()
        if not findings.run.is_first_test
    ]
    notes += _left_alone(findings.run)
    if totals["left_out"]:
        notes.append(
            f"The list leaves out {counted(totals['left_out'], 'client')}, no longer eligible or"
            " no longer among the clients."
        )
    if totals["guarded_cells"]:
        notes.append(
            f"In the list's CSV file, {counted(totals['guarded_cells'], 'cell')} that a spreadsheet"
            " could run got a leading apostrophe. The table uplift_send_list is exact."
        )
    if findings.run.is_first_test:
        return notes
    if campaign is not None:
        notes.append("The other figures are for the current proposal, before any are withheld.")
    return [*notes, *_caps(findings), *map(_harm, findings.harms)]


def _left_alone(run: Run) -> list[str]:
    reasons = {
        "resting": "resting after a recent campaign",
        "global_holdout": "kept out of every campaign (uplift_global_holdout)",
    }
    parts = [f"{counted(n, 'client')} {reasons[why]}" for why, n in run.left_alone.items() if n]
    return [f"Left alone: {', and '.join(parts)}."] if parts else []


def _caps(findings: Findings) -> list[str]:
    if not (findings.caps and findings.has_worthwhile_clients) or findings.run.is_held_back:
        return []
    gain, binding = (
        units_of(findings.run)[findings.target].gain,
        where(findings.caps, is_binding=True),
    )

    def worth(row: Row) -> str:
        subject = f"“{label(row['subject'])}”"
        name, unit = {
            "budget": (
                f"The budget for {subject}" if row["subject"] else "The budget",
                "unit of spend",
            ),
            "stock": (f"The stock of {subject}", "in stock"),
            "max_clients": ("The head count", "client"),
        }[row["cap"]]
        price = number(row["price"])
        return f"{name} is used up: one more {unit} would add about {price} in {gain}."

    listed = [row for rows in grouped(binding, "cap").values() for row in rows[:LISTED_CAPS]]
    more = ["The other limits that are used up are in uplift_cap_use."] * (
        len(binding) > len(listed)
    )
    return [*map(worth, listed), *more] or ["No limit is used up, so more would earn nothing."]


def _harm(row: Row) -> str:
    cost = f", whose cost of {number(row['cost'])} is taken off the profit" if row["cost"] else ""
    harm = f"{TOTAL.effect(row['effect'])} “{label(row['harm'])}”"
    return f"The audience is expected to cause {harm}{cost}."


def _period(run: Run) -> list[str]:
    if run.score_period:
        period = label(run.score_period.removesuffix(" 00:00:00"))
        return [f"The scores are for a campaign like the period “{period}” (uplift_score_period)."]
    if run.periods in ("ordered", "unordered"):
        why = ", whose labels have no clear order" if run.periods == "unordered" else ""
        return [f"The scores are a mean over all periods{why} (uplift_score_period)."]
    return []
