"""Giving a text file's columns their types, and writing it as Parquet."""

import glob
import re
from itertools import compress
from pathlib import Path

from duckdb import ConversionException, DuckDBPyConnection, InvalidInputException

from dbt_uplift.files.columns import Columns, UnreadableFile
from dbt_uplift.files.delimited import Delimited
from dbt_uplift.files.formats import FORMATS, MISSING, OFFSET, PLAIN, Evidence, choose_format
from dbt_uplift.sql import identifier, literal

SAMPLE_CELLS = 200_000


def write_typed(
    connection: DuckDBPyConnection, table: Delimited, columns: Columns, target: Path
) -> None:
    """Types come from the first rows. Every cast is strict, so a later surprise is never rounded
    away: it fails, and the types are then taken from the whole file."""

    def write(evidence: str) -> None:
        typed = _typed_columns(connection, table, columns, evidence)
        connection.execute(f"copy (select {typed} from cells) to {literal(str(target))}")

    connection.execute("set TimeZone = 'UTC'")  # so a time with no offset stays as written
    connection.execute(f"create or replace view cells as {_cells(table)}")
    try:
        write(f"(from cells limit {max(1000, SAMPLE_CELLS // len(table.header))})")
    except ConversionException, InvalidInputException, UnreadableFile:
        write("cells")


def _cells(table: Delimited) -> str:
    """The rows of data, as trimmed text in columns c0, c1, ..."""
    names = [f"c{index}" for index in range(len(table.header))]
    types = ", ".join(f"{name}: 'varchar'" for name in names)
    trimmed = ", ".join(f"nullif(trim({name}), '') as {name}" for name in names)
    return f"""
        from (
            select {trimmed}
            from read_csv(
                {literal(glob.escape(str(table.path)))}, hive_partitioning = false,
                auto_detect = false, header = false,
                columns = {{{types}}}, skip = {table.lines_to_skip},
                delim = {literal(table.delimiter)}, quote = '"', escape = '"'
            )
        )
        where coalesce({", ".join(names)}) is not null"""


def _typed_columns(
    connection: DuckDBPyConnection, table: Delimited, columns: Columns, evidence: str
) -> str:
    names = {f"c{index}": name for index, name in enumerate(table.header) if name}
    read = [cell for cell, name in names.items() if columns.is_typed(name.lower())]
    found = _gather_evidence(connection, evidence, read)

    selected = []
    for cell, name in names.items():
        value = f"nfc_normalize({cell})"  # an accent is the same, however it was typed
        if name.lower() in columns.texts - columns.labels:
            value = _text(connection, cell)
        elif name.lower() == columns.id:
            value = _id(connection, evidence, cell)
        elif name.lower() in columns.labels:
            value = _without_point_zero(value)
        elif cell in found and (
            chosen := choose_format(name, found[cell], found.values(), table.delimiter)
        ):
            value = chosen.cast(f"case when lower({cell}) not in {MISSING} then {cell} end")
            if name.lower() in columns.times and re.search(OFFSET, found[cell].example):
                value = f"({value})::timestamptz"
        selected.append(f"{value} as {identifier(name)}")
    return ", ".join(selected)


def _gather_evidence(
    connection: DuckDBPyConnection, rows: str, cells: list[str]
) -> dict[str, Evidence]:
    if not cells:
        return {}
    fits = ", ".join(f"bool_and({format.fits('value')})" for format in FORMATS)
    found = connection.execute(f"""
        select name, [{fits}], arg_max(value, (regexp_matches(value, '[.,]'), value))
        from (select distinct name, value from (unpivot {rows} on {", ".join(cells)}))
        where lower(value) not in {MISSING}
        group by name""").fetchall()
    # A column with no value yet is taken for numbers, until a later row says otherwise.
    return dict.fromkeys(cells, Evidence([PLAIN])) | {
        cell: Evidence(list(compress(FORMATS, fit)), example) for cell, fit, example in found
    }


def _text(connection: DuckDBPyConnection, cell: str) -> str:
    """Only if every value is like 12.0 did pandas write whole numbers: 1.0 beside 1.5 is a code."""
    is_whole = rf"regexp_full_match({cell}, '-?(0|[1-9]\d*)\.0')"
    if connection.execute(f"select 1 from cells where not {is_whole} limit 1").fetchall():
        return f"nfc_normalize({cell})"
    return f"{cell}[:-3]"


def _id(connection: DuckDBPyConnection, evidence: str, cell: str) -> str:
    """Ids become integers only if each then prints as given: 007 stays text."""
    printed = f"try_cast({cell} as bigint)::varchar"
    is_integer = f"coalesce({printed} = {_without_point_zero(cell)}, {cell} is null)"
    if connection.execute(f"select 1 from {evidence} where not {is_integer} limit 1").fetchall():
        return cell
    return f"case when {is_integer} then {cell}::bigint else error('not an integer') end"


def _without_point_zero(text: str) -> str:
    """pandas writes the id or label 7 as 7.0 once its column has had a gap."""
    return rf"if(ends_with({text}, '0'), regexp_replace({text}, '^(\d+)\.0+$', '\1'), {text})"
