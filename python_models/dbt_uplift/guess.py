"""A first draft of the settings, from a history file's column names and values."""

import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd

from dbt_uplift.files import parquet_scan, prepare
from dbt_uplift.files.columns import Columns

SAMPLE_ROWS = 50_000
MOST_ARMS = 21

# Each role's words, the likeliest first. A word may be a whole name, or a part between separators.
WORDS = {
    "id": ["client_id", "customer_id", "user_id", "id", "uuid"],
    "treatment": [
        "treatment",
        "treated",
        "treat",
        "arm",
        "offer",
        "variant",
        "t",
        "group",
        "segment",
        "w",
        "z",
    ],
    "outcome": [
        "outcome",
        "conversion",
        "converted",
        "purchase",
        "purchased",
        "bought",
        "booked",
        "y",
        "c",
        "response",
        "visit",
    ],
    "revenue": ["revenue", "margin", "spend"],
    "cost": ["cost"],
    "propensity": ["propensity"],
    "split": ["split"],
    "true_effect": ["true_effect", "true_uplift"],
}
CONTROL = r"(?i)0|false|none|control.*|holdout|no|no[ _-].*"


def guess_settings(history: Path) -> dict[str, Any]:
    """A role that no column suggests is None, which `dbt run` then asks for."""
    rows = _first_rows(history)
    distinct = rows.nunique()
    candidates = {
        "id": distinct.index[distinct == len(rows)],
        "treatment": distinct.index[distinct.between(2, MOST_ARMS)],
    }
    roles: dict[str, str | None] = {}
    for role, words in WORDS.items():
        free = [name for name in candidates.get(role, rows.columns) if name not in roles.values()]
        # "past_revenue" is a feature, so the optional roles need their exact name.
        roles[role] = _best_named(free, words, in_part=role in ("id", "treatment", "outcome"))

    labels = rows[roles["treatment"]].dropna().unique().tolist() if roles["treatment"] else []
    control = next(
        (label for label in map(_as_label, labels) if re.fullmatch(CONTROL, label)), None
    )
    other_outcomes = [name for name in rows.columns if name.lower() in WORDS["outcome"]]
    features = [name for name in rows.columns if name not in [*roles.values(), *other_outcomes]]

    settings = {
        "history": str(history.absolute()),
        **roles,
        "control": control,
        "features": features,
    }
    return {
        f"uplift_{name}": value
        for name, value in settings.items()
        if value is not None or name in ("treatment", "control", "outcome")
    }


def _first_rows(history: Path) -> pd.DataFrame:
    with TemporaryDirectory() as scratch:
        path = prepare(history, Columns(reads_all=True), Path(scratch) / "history.parquet")
        return duckdb.connect().sql(f"from {parquet_scan(path)}").limit(SAMPLE_ROWS).df()


def _best_named(names: Iterable[str], words: list[str], in_part: bool) -> str | None:
    patterns = words + [
        rf"(.*[\W_])?{word}([\W_].*)?" for word in words if in_part and len(word) > 1
    ]
    found = (name for pattern in patterns for name in names if re.fullmatch(pattern, name.lower()))
    return next(found, None)


def _as_label(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
