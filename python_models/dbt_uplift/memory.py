"""DuckDB spills rows to disk, but not the buffers that each thread holds."""

from dbt_uplift.engine import DuckDB, Engine, fetch
from dbt_uplift.sql import literal

# In megabytes for one thread.
FOR_QUERY = 120
FOR_ROW_GROUP = 16  # of each column, when Parquet is read ahead
FOR_SCORING = 1.5  # of each column
FOR_FREEZING = 4  # of each column: the JSON is built beside a join


def fit_to_memory(engine: Engine, columns: int, for_column: float) -> str:
    """On many cores or wide data, use fewer threads and read less ahead. Returns SQL to undo it."""
    if not isinstance(engine, DuckDB):
        return ""
    current = {row["name"]: row["value"] for row in fetch(engine, "from duckdb_settings()")}
    (limit,) = fetch(
        engine, "select parse_formatted_bytes(current_setting('memory_limit')) as bytes"
    )
    threads, megabytes = int(current["threads"]), limit["bytes"] / 1e6

    affordable = max(1, int(megabytes // max(FOR_QUERY, for_column * columns)))
    lean = {"threads": str(min(threads, affordable))}
    if megabytes < FOR_ROW_GROUP * columns * threads:
        lean |= {"disable_parquet_prefetching": "true", "read_ahead_depth": "0"}
    changed = [name for name in lean if current.get(name, lean[name]) != lean[name]]
    for name in changed:
        engine.session.execute(_statement(name, lean[name]))
    return "; ".join(_statement(name, current[name]) for name in changed)


def _statement(name: str, value: str | None) -> str:
    return f"reset global {name}" if value is None else f"set global {name} = {literal(value)}"
