"""Small tables as lists of dictionaries."""

import math
from decimal import Decimal
from typing import Any

from dbt_uplift.outputs.run import Run

Row = dict[str, Any]
Rows = list[Row]


def read(run: Run, table: str, columns: str = "*", rest: str = "") -> Rows:
    rows = run.read(f"uplift_{table}", columns, rest).to_pylist()
    return [{name: _plain(value) for name, value in row.items()} for row in rows]


def where(rows: Rows, **wanted: Any) -> Rows:
    return [row for row in rows if all(row[name] == value for name, value in wanted.items())]


def first(rows: Rows, **wanted: Any) -> Row | None:
    return next(iter(where(rows, **wanted)), None)


def grouped(rows: Rows, column: str) -> dict[Any, Rows]:
    groups: dict[Any, Rows] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def total(rows: Rows, column: str) -> float:
    return sum(row[column] or 0 for row in rows)


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
