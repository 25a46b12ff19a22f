"""The run's summary, as plain text for a terminal."""

import textwrap
from pathlib import Path

from dbt_uplift.report import first_test
from dbt_uplift.report.findings import Findings
from dbt_uplift.report.offers import Offers
from dbt_uplift.report.rows import total
from dbt_uplift.report.verdict import Verdict
from dbt_uplift.report.wording import MINUS, TOTAL, counted, label, number, readout_unit, units_of

WIDTH = 96
LABEL_WIDTH = 28
READOUT_ROWS = 12
ASCII = str.maketrans({MINUS: "-", "“": '"', "”": '"'})


def render_summary(findings: Findings, files: dict[str, Path]) -> str:
    sections = {
        "Decision": _decision(findings),
        "Effect per client": _effects(findings),
        "Leaderboard, on past clients kept from training (* wrote the scores)": _leaderboard(
            findings
        ),
        "Read-out, per client": _readout(findings),
        "Warnings": [line for text in findings.listed_warnings for line in _wrapped(f"! {text}")],
    }
    blocks = [_block(title, lines).translate(ASCII) for title, lines in sections.items() if lines]
    return "\n".join([*blocks, _block("Where things are", _places(findings, files))])


def _decision(findings: Findings) -> list[str]:
    if findings.run.is_first_test:
        return [line for sentence in first_test.describe(findings) for line in _wrapped(sentence)]
    verdict = Verdict.of(findings)
    gain = units_of(findings.run)[findings.target].gain
    gain = gain[0].upper() + gain[1:]
    sentences = [verdict.headline]
    if findings.audience:
        offers = Offers.of(findings)
        sentences += [
            f"“{label(row['offer'])}” goes to {counted(row['clients'], 'client')}. {who}"
            for row, who in offers.sent
        ]
        sentences += offers.notes
        if earned := findings.earned:
            sentences.append(
                f"{gain}, tested on past clients: {TOTAL.effect(earned['estimate'])}"
                f" (95% interval {TOTAL.interval(earned['low'], earned['high'])})."
            )
        spend = total(findings.audience, "expected_spend")
        sentences.append(
            f"{gain}, as the model forecasts: {TOTAL.effect(findings.promised)}"
            + (f", at an expected spend of {number(spend)}." if spend else ".")
        )
    else:
        sentences.append(verdict.reason)
    sentences += [
        f"Did the offer work? {verdict.worked.text}",
        f"Does targeting add anything? {verdict.targeting.text}",
        f"Can the model be trusted? {verdict.trust.text}",
        *verdict.condition,
        *verdict.campaign,
    ]
    return [line for sentence in sentences for line in _wrapped(sentence)]


def _effects(findings: Findings) -> list[str]:
    units = units_of(findings.run)
    rows = [
        [
            row["offer"],
            (unit := units[row["target"]]).name,
            unit.effect(row["naive"]),
            unit.effect(row["estimate"]),
            unit.interval(row["low"], row["high"]),
        ]
        for row in findings.effects
    ]
    return _table(["offer", "target", "naive", "adjusted", "95% interval"], rows, labels=2)


def _leaderboard(findings: Findings) -> list[str]:
    units, charted = units_of(findings.run), findings.charted_offers
    header = ["offer", "target", "learner", "Qini", "95% interval", "beats random"]
    if any(row["true_rmse"] is not None for row in findings.leaderboard):
        header.append("true RMSE")
    rows = [
        [
            row["offer"],
            (unit := units[row["target"]]).name,
            row["learner"] + (" *" if row["is_chosen"] else ""),
            unit.effect(row["qini"]),
            unit.interval(row["qini_low"], row["qini_high"]),
            "yes" if row["beats_random"] else "no",
            "" if row["true_rmse"] is None else unit.effect(row["true_rmse"], signed=False),
        ][: len(header)]
        for row in findings.leaderboard
        if row["offer"] in charted
    ]
    lines = _table(header, rows, labels=3)
    if len(rows) < len(findings.leaderboard):
        lines.append("The other offers are in uplift_leaderboard.")
    if lines:
        lines.append("A learner is a method of estimating uplift. The report explains each term.")
    return lines


def _readout(findings: Findings) -> list[str]:
    rows = [
        [
            row["campaign"],
            row["offer"],
            (unit := readout_unit(findings.run, row)).name,
            unit.effect(row["promised"]),
            unit.effect(row["realised"]),
            unit.interval(row["low"], row["high"]),
        ]
        for row in findings.readout[:READOUT_ROWS]
    ]
    header = ["campaign", "offer", "target", "promised", "realised", "95% interval"]
    lines = _table(header, rows, labels=3)
    if len(rows) < len(findings.readout):
        lines.append("The rest is in uplift_readout.")
    return lines


def _places(findings: Findings, files: dict[str, Path]) -> list[str]:
    project, file = findings.run.project, findings.run.warehouse.file
    table = project.relation("uplift_scores").replace('"', "")
    if file:
        table = f"{table.split('.', 1)[1].removeprefix('main.')} in {file}"
    places = ({} if findings.run.is_first_test else {"Scores": f"table {table}"}) | {
        name: str(path) for name, path in files.items()
    }
    width = max(map(len, places))
    return [f"{name:<{width}}  {place}" for name, place in places.items()]


def _table(header: list[str], rows: list[list[str]], labels: int) -> list[str]:
    """The first `labels` columns align left, and the figures right."""
    if not rows:
        return []
    cells = [header] + [
        [label(cell, LABEL_WIDTH) for cell in row[:labels]] + row[labels:] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if place < labels else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(label(text, 1000), WIDTH, subsequent_indent="  ")


def _block(title: str, lines: list[str]) -> str:
    return "".join([f"{title}\n", *(f"  {line}\n" for line in lines)])
