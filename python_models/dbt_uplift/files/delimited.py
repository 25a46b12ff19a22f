"""Finding the table in a text file: its delimiter and header row."""

import csv
import io
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from dbt_uplift.files.columns import Columns, UnreadableFile

DELIMITERS = ",;\t|"
HEAD_ROWS = 50
BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class Delimited:
    path: Path  # in UTF-8
    delimiter: str
    header: list[str]  # an unnamed column is ""
    lines_to_skip: int


def read_delimited(path: Path, columns: Columns) -> Delimited:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        head = file.read(BLOCK_BYTES)

    candidates = []
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter)
        try:
            for row in islice(reader, HEAD_ROWS):
                header = [normalize("NFC", cell.strip()) for cell in row]
                candidates.append(Delimited(path, delimiter, header, reader.line_num))
        except csv.Error:  # with the wrong delimiter, a quote can seem never to close
            continue
    table = max(candidates, key=lambda found: _likeness(found.header, columns), default=None)

    if table is None or not any(table.header):
        raise UnreadableFile("is empty. Export it again.")
    for name, count in Counter(name.lower() for name in table.header if name).items():
        if count > 1:
            raise UnreadableFile(f'has {count} columns named "{name}". Give each its own name.')
    return table


def tidied(table: Delimited, scratch: Path) -> Delimited:
    """The slow way, for what DuckDB rejects: mixed line ends, lines of spaces."""
    path, width = scratch / "tidied.csv", len(table.header)
    with (
        table.path.open(encoding="utf-8-sig", newline="") as source,
        path.open("w", encoding="utf-8", newline="") as target,
    ):
        reader = csv.reader(source, delimiter=table.delimiter, strict=True)
        writer = csv.writer(target, delimiter=table.delimiter)
        try:
            for row in (row for row in reader if reader.line_num > table.lines_to_skip):
                if not any(map(str.strip, row)):
                    continue
                # A header may end in a delimiter that the rows lack, or the other way round.
                if any(row[width:]) or any(table.header[len(row) :]):
                    raise UnreadableFile(
                        f'has {len(row)} fields at line {reader.line_num} ("{row[0]}", ...),'
                        f" but its header has {width}. If it was cut short, export it again."
                    )
                writer.writerow([*row, *[""] * width][:width])
        except csv.Error as error:
            raise UnreadableFile(
                f"has a quote that is misplaced or never closed, by line {reader.line_num}. "
                "If it was cut short, export it again."
            ) from error
    return replace(table, path=path, lines_to_skip=0)


def _likeness(row: list[str], columns: Columns) -> tuple[int, int]:
    """A header, unlike a title or data, holds the settings' names, and more words than numbers."""
    words = {cell for cell in row if any(map(str.isalpha, cell))}
    return columns.count_named(row), len(words)
