"""A spreadsheet's data sheet as CSV, so that it takes the same path as any other file."""

import csv
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from dbt_uplift.files.columns import Columns, UnreadableFile


def sheet_as_csv(path: Path, columns: Columns, scratch: Path) -> Path:
    try:
        workbook = CalamineWorkbook.from_path(path)
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in workbook.sheet_names
        ]
    except CalamineError as error:
        raise UnreadableFile(f"is truncated or not a workbook. Save it again. ({error})") from error

    converted = scratch / "sheet.csv"
    with converted.open("w", encoding="utf-8", newline="") as file:
        rows = _data_sheet(sheets, columns).iter_rows()
        csv.writer(file).writerows(map(_as_shown, row) for row in rows)
    return converted


def _data_sheet(sheets: list[CalamineSheet], columns: Columns) -> CalamineSheet:
    """The one sheet whose header has most of the columns that the settings name."""
    matches = {
        sheet: max(map(columns.count_named, islice(sheet.iter_rows(), 50)))
        for sheet in sheets
        if sheet.height
    }
    best = [sheet for sheet, count in matches.items() if count == max(matches.values())]
    if not best:
        raise UnreadableFile("is empty. Export it again.")
    if len(best) > 1:
        names = ", ".join(f'"{sheet.name}"' for sheet in best)
        raise UnreadableFile(f"has several sheets that could be meant: {names}. Keep one.")
    return best[0]


def _as_shown(cell: object) -> object:
    """A workbook holds every number as a float, ids and labels too."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
