"""Reading exactly the Parquet file or folder that a path names."""

import glob
from collections.abc import Iterable
from pathlib import Path

import duckdb

from dbt_uplift.files.columns import UnreadableFile
from dbt_uplift.sql import literal


def parquet_scan(path: Path) -> str:
    """A DuckDB table expression. Only folders inside `path` count as Hive partitions."""
    path = path.absolute()
    files = literal(glob.escape(str(path)) + ("/**/*.parquet" if path.is_dir() else ""))
    unpartitioned = f"read_parquet({files}, hive_partitioning = false)"
    inside = _partition_keys(file.parent.relative_to(path) for file in path.rglob("*.parquet"))
    if not inside:
        return unpartitioned
    above = _partition_keys([path])
    if not above:
        return f"read_parquet({files})"

    # DuckDB takes a column from every key=value in the path, or from none.
    with duckdb.connect() as connection:
        stored = {name.lower() for name in connection.sql(f"from {unpartitioned}").columns}
    if overridden := above & (stored | inside):
        name = min(overridden)
        raise UnreadableFile(
            f'has a folder "{name}=..." in its path, which would replace its column "{name}". '
            "Move it, or rename that folder."
        )
    added = ", ".join(map(literal, sorted(above)))
    return f"(select columns(lambda name: lower(name) not in ({added})) from read_parquet({files}))"


def _partition_keys(folders: Iterable[Path]) -> set[str]:
    names = (name for folder in folders for name in folder.parts)
    return {name.partition("=")[0].lower() for name in names if "=" in name}
