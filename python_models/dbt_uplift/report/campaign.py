"""The next campaign in plain words: its period, its holdout, and who else is or is not sent to."""

from dbt_uplift.outputs.run import Run
from dbt_uplift.report.findings import Findings
from dbt_uplift.report.wording import TOTAL, count, counted, label, number, units_of


def campaign_notes(findings: Findings) -> list[str]:
    totals, campaign, notes = findings.totals, findings.run.campaign, _period(findings.run)
    if campaign is not None:
        notes.append(
            f"The campaign “{label(campaign)}” is frozen, with"
            f" {counted(totals['frozen_sent'], 'client')} to send to and"
            f" {count(totals['frozen_holdout'])} in the holdout."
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
            f" {TOTAL.effect(totals['exploration_gain'])}"
            f" in {units_of(findings.run)[findings.target].gain}."
        )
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
    if campaign is not None:
        notes.append("The other figures are for the current proposal, before any holdout.")
    return notes


def _period(run: Run) -> list[str]:
    if run.score_period:
        period = label(run.score_period.removesuffix(" 00:00:00"))
        return [f"The scores are for a campaign like the period “{period}” (uplift_score_period)."]
    if run.periods in ("ordered", "unordered"):
        why = ", whose labels have no clear order" if run.periods == "unordered" else ""
        return [f"The scores are a mean over all periods{why} (uplift_score_period)."]
    return []
