"""Giving a text file's columns their types, and writing it as Parquet."""

import re
from itertools import compress
from pathlib import Path

import duckdb

from dbt_uplift.files.columns import Columns, UnreadableFile
from dbt_uplift.files.delimited import Delimited
from dbt_uplift.files.formats import FORMATS, MISSING, PLAIN, Evidence, choose_format
from dbt_uplift.sql import identifier, literal

SAMPLE_CELLS = 200_000


def write_typed(
    connection: duckdb.DuckDBPyConnection, table: Delimited, columns: Columns, target: Path
) -> None:
    """Types come from the first rows. Every cast is strict, so a later surprise is never rounded
    away: it fails, and the types are then taken from the whole file."""
    try:
        connection.execute(f"create view cells as {_cells(table)}")
        try:
            rows = max(1000, SAMPLE_CELLS // len(table.header))
            _write(connection, table, columns, target, f"(from cells limit {rows})")
        except (duckdb.ConversionException, duckdb.InvalidInputException, UnreadableFile):
            _write(connection, table, columns, target, "cells")
    except duckdb.Error as error:
        raise UnreadableFile(_explain(error)) from error


def _cells(table: Delimited) -> str:
    """The rows that are not empty, as trimmed text in columns c0, c1, ..."""
    names = [f"c{index}" for index in range(len(table.header))]
    types = ", ".join(f"{name}: 'varchar'" for name in names)
    trimmed = ", ".join(f"nullif(trim({name}), '') as {name}" for name in names)
    return f"""
        from (
            select {trimmed}
            from read_csv(
                {literal(str(table.path))}, auto_detect = false, header = false, columns = {{{types}}},
                skip = {table.lines_to_skip}, delim = {literal(table.delimiter)}, quote = '"', escape = '"'
            )
        )
        where coalesce({", ".join(names)}) is not null"""


def _write(
    connection: duckdb.DuckDBPyConnection,
    table: Delimited,
    columns: Columns,
    target: Path,
    evidence: str,
) -> None:
    names = {f"c{index}": name for index, name in enumerate(table.header) if name}
    typed = [
        cell
        for cell, name in names.items()
        if columns.is_read(name.lower()) and name.lower() not in {columns.id, *columns.labels}
    ]
    fitting = _fitting_formats(connection, evidence, typed)

    selected = []
    for cell, name in names.items():
        value = cell
        if name.lower() == columns.id:
            value = _id(connection, evidence, cell)
        elif cell in fitting:
            chosen = choose_format(name, fitting[cell], fitting.values(), table.delimiter)
            value = (
                chosen.cast(f"case when lower({cell}) not in {MISSING} then {cell} end")
                if chosen
                else cell
            )
        selected.append(f"{value} as {identifier(name)}")
    connection.execute(f"copy (select {', '.join(selected)} from cells) to {literal(str(target))}")


def _fitting_formats(
    connection: duckdb.DuckDBPyConnection, evidence: str, cells: list[str]
) -> dict[str, Evidence]:
    """For each column, the formats that read all of its values."""
    if not cells:
        return {}
    fits = ", ".join(f"coalesce(bool_and({format.fits('value')}), true)" for format in FORMATS)
    found = connection.execute(f"""
        select name, [{fits}], arg_max(value, (regexp_matches(value, '[.,]'), value))
        from (select distinct name, value from (unpivot {evidence} on {", ".join(cells)}))
        where lower(value) not in {MISSING}
        group by name""").fetchall()
    # A column with no value yet is taken for numbers, until a later row says otherwise.
    fitting = dict.fromkeys(cells, Evidence([PLAIN]))
    for cell, fit, example in found:
        fitting[cell] = Evidence(list(compress(FORMATS, fit)), example)
    return fitting


def _id(connection: duckdb.DuckDBPyConnection, evidence: str, cell: str) -> str:
    """Ids become integers only if each then prints as given: 007 stays text."""
    is_integer = f"coalesce(try_cast({cell} as bigint)::varchar = {cell}, {cell} is null)"
    if connection.execute(f"select 1 from {evidence} where not {is_integer} limit 1").fetchall():
        return cell
    return f"case when {is_integer} then {cell}::bigint else error('not an integer') end"


def _explain(error: duckdb.Error) -> str:
    message = str(error)
    line = re.search(r"on Line: (\d+)\nOriginal Line: (.{0,80})", message)
    where = f' at line {line[1]} ("{line[2].strip()}")' if line else ""
    if counts := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message):
        return (
            f"has {counts[2]} fields{where}, but its header has {counts[1]}. If it was cut short, "
            "export it again; if that line is a note or a total, delete it."
        )
    if "unterminated quote" in message:
        return f"has a quote that is never closed{where}. If it was cut short, export it again."
    return f"cannot be read{where}. Save it again as CSV in UTF-8. ({message.splitlines()[0]})"
