"""Users' files as typed Parquet, the one form that the SQL models read."""

from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from dbt_uplift.files.columns import Columns, UnreadableFile
from dbt_uplift.files.delimited import read_delimited, tidied
from dbt_uplift.files.encoding import in_utf8
from dbt_uplift.files.footer import without_footer
from dbt_uplift.files.parquet import parquet_scan as parquet_scan
from dbt_uplift.files.values import write_typed
from dbt_uplift.files.workbook import sheet_as_csv

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def prepare(path: Path, columns: Columns, converted: Path) -> Path:
    """The path of Parquet with the file's rows: the file itself, or else `converted`."""
    path = path.expanduser().absolute()
    _check_present(path)
    suffix = path.suffix.lower()
    with duckdb.connect(config={"memory_limit": "1GB"}) as connection, TemporaryDirectory() as temp:
        if suffix in (".parquet", ".pq") or path.is_dir():
            _check_parquet(connection, path)
            return path
        if suffix in WORKBOOK_SUFFIXES:
            path = sheet_as_csv(path, columns, Path(temp))
        elif suffix not in TEXT_SUFFIXES:
            raise UnreadableFile("is not Parquet, CSV, TSV or xlsx. Save it as one of those.")
        converted.parent.mkdir(parents=True, exist_ok=True)
        try:
            _convert(connection, path, columns, converted, Path(temp))
        except (UnicodeError, duckdb.Error) as error:
            cause = str(error).splitlines()[0]
            raise UnreadableFile(f"cannot be read. Save it as CSV in UTF-8. ({cause})") from error
    return converted.absolute()


def _convert(
    connection: duckdb.DuckDBPyConnection, path: Path, columns: Columns, target: Path, scratch: Path
) -> None:
    table = without_footer(read_delimited(in_utf8(path, scratch), columns), columns, scratch)
    try:
        write_typed(connection, table, columns, target)
    except duckdb.InvalidInputException:
        write_typed(connection, tidied(table, scratch), columns, target)


def _check_present(path: Path) -> None:
    if not path.exists():
        raise UnreadableFile(f"does not exist at {path}.{_nearest(path)}")
    if path.is_file() and not path.stat().st_size:
        raise UnreadableFile("is empty. Export it again.")


def _nearest(path: Path) -> str:
    neighbours = [neighbour.name for neighbour in path.parent.glob("*")]
    matches = get_close_matches(path.name, neighbours, n=1)
    return f' Did you mean "{matches[0]}"?' if matches else ""


def _check_parquet(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    try:
        connection.execute(f"describe from {parquet_scan(path)}")
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        raise UnreadableFile(f"is truncated or not Parquet. Export it again. ({cause})") from error
