"""The small tables that are stored with a model, in the form that the macro `diagnostic` reads."""

import json
from collections.abc import Iterable
from typing import Any


def as_stored(columns: dict[str, str], rows: Iterable[Iterable[Any]]) -> str:
    cells = [[None if value is None else str(value) for value in row] for row in rows]
    return json.dumps({"columns": columns, "rows": cells})


def stored_table(diagnostics: str, name: str) -> list[dict[str, Any]]:
    """No rows for a table that an earlier format lacks."""
    table = json.loads(diagnostics).get(name, {"rows": []})
    return [
        {
            column: value if kind == "string" or value is None else float(value)
            for (column, kind), value in zip(table["columns"].items(), row, strict=True)
        }
        for row in table["rows"]
    ]
