"""The small tables that are stored with a model, in the form that the macro `diagnostic` reads."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple


class Level(NamedTuple):
    """A row of a model's encodings."""

    column: str
    encoding: str
    level: str
    code: int

    @property
    def model_column(self) -> str:
        """As the macro `encode` names it."""
        names = {"one_hot": f"x_{self.column}_{self.code}", "code": f"c_{self.column}"}
        return names.get(self.encoding, f"x_{self.column}")

    @property
    def model_value(self) -> int:
        return 1 if self.encoding == "one_hot" else self.code


def stored_levels(encodings: str) -> list[Level]:
    levels = (Level._make([*row[:3], int(row[3])]) for row in json.loads(encodings)["rows"])
    return sorted(levels, key=lambda level: (level.column, level.code))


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
