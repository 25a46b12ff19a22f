"""Small tables as lists of dictionaries."""

import math
from decimal import Decimal
from operator import itemgetter
from typing import Any

from dbt_uplift.outputs.run import Run

Row = dict[str, Any]
Rows = list[Row]


def read(run: Run, table: str, *order: str) -> Rows:
    rows = run.engine.collect(run.table(f"uplift_{table}")).to_pylist()
    return ordered([{name: _plain(value) for name, value in row.items()} for row in rows], *order)


def ordered(rows: Rows, *columns: str) -> Rows:
    """A column with a leading minus descends. NULL comes last."""
    for column in reversed(columns):
        name = column.removeprefix("-")
        filled = (row for row in rows if row[name] is not None)
        rows = sorted(filled, key=itemgetter(name), reverse=name != column) + where(
            rows, **{name: None}
        )
    return rows


def where(rows: Rows, **wanted: Any) -> Rows:
    return [row for row in rows if all(row[name] == value for name, value in wanted.items())]


def first(rows: Rows, **wanted: Any) -> Row | None:
    return next(iter(where(rows, **wanted)), None)


def grouped(rows: Rows, *columns: str) -> dict[Any, Rows]:
    groups: dict[Any, Rows] = {}
    for row in rows:
        groups.setdefault(itemgetter(*columns)(row), []).append(row)
    return groups


def total(rows: Rows, column: str) -> float:
    return sum(row[column] or 0 for row in rows)


def widest(rows: Rows, column: str) -> float | None:
    return max((abs(row[column]) for row in rows if row[column] is not None), default=None)


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
