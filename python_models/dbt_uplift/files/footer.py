"""Telling the notes and totals under a table from its last rows."""

import csv
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

from dbt_uplift.files.columns import Columns
from dbt_uplift.files.delimited import BLOCK_BYTES, Delimited

TOTALS = {"total", "totals", "total:", "grand total", "sum"}
# A space is not enough: "AB 1" and "Rio de Janeiro" are values.
SIGNS_OF_PROSE = [
    re.compile(r":(\s|$)|[\uff1a©]|^[*#]+\s"),  # Source: the CRM
    re.compile(r"[^\W\d]{3} \d+[-/.]\d+[-/.]\d+"),  # Exported 2026-01-31
    re.compile(r"^(?=(\S+\s+){2}).*\s([a-z]{4,}|at|by|for|in|not|of|on|the)\b"),  # Made by SAP
    re.compile(r"^\(?[\d,.]+ (rows?|records?)\b"),
]


def without_footer(table: Delimited, columns: Columns, scratch: Path) -> Delimited:
    """In doubt, a row is data."""
    with table.path.open("rb") as file:
        file.seek(max(0, table.path.stat().st_size - BLOCK_BYTES))
        lines = file.read().splitlines(keepends=True)[table.lines_to_skip :]
    reader = csv.reader((line.decode() for line in lines), delimiter=table.delimiter)
    try:
        found = [([cell.strip() for cell in row], reader.line_num) for row in reader]
    except csv.Error:  # a quote seems never to close, which reading the whole file decides
        return table
    rows = [(row, last_line) for row, last_line in found if any(row)]

    end = len(rows)
    while end and (_prose(rows[end - 1][0]) or rows[end - 1][0][0].lower() in TOTALS):
        end -= 1
    body = [row for row, _ in rows[:end]]
    kept = len(rows)
    while kept > end > 0 and _is_footer(rows[kept - 1][0], body, table.header, columns):
        kept -= 1
    if kept == len(rows):
        return table

    path = shutil.copyfile(table.path, scratch / "without_footer.csv")
    os.truncate(path, path.stat().st_size - sum(map(len, lines[rows[kept - 1][1] :])))
    return replace(table, path=path)


def _prose(row: list[str]) -> list[re.Pattern[str]]:
    return [] if any(row[1:]) else [sign for sign in SIGNS_OF_PROSE if sign.search(row[0])]


def _is_footer(row: list[str], body: list[list[str]], header: list[str], columns: Columns) -> bool:
    if signs := _prose(row):
        return any(not any(sign.search(above[0]) for above in body) for sign in signs)
    return header[0].lower() == columns.id and _is_total(row, body, header, columns)


def _is_total(row: list[str], body: list[list[str]], header: list[str], columns: Columns) -> bool:
    """A client may be named Total or Sum. A total has no arm, and stands out from the rows."""
    others = zip(*(above[1:] for above in body if any(above[1:])), strict=False)
    cells = list(zip(header[1:], row[1:], others, strict=False))
    if any(
        name.lower() in columns.labels and cell and cell in above for name, cell, above in cells
    ):
        return False
    has_gap = any(not cell and all(above) for _, cell, above in cells)
    return has_gap or all(re.search(r"\d", above[0]) for above in body)
