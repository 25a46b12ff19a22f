"""A first draft of the settings, from a input files' column names and values."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd

from dbt_uplift.files import parquet_scan, prepare
from dbt_uplift.files.columns import Columns, UnreadableFile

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
        "promotion",
        "promo",
        "coupon",
        "voucher",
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
SEND_TIMES = ["sent_at", "sent", "send"]
EVENT_TIMES = ["at", "timestamp", "time", "date"]
PURCHASES = ["orders?", "purchases?", "transactions?", "sales?", "bookings?", "payments?"]
EVENT_MONEY = {"revenue": ["margin", "profit", "revenue"], "cost": ["discount"]}
WINDOW_DAYS = 14
MOST_CATEGORY_LEVELS = 200


def guess_settings(
    history: Path, events: Sequence[Path] = (), clients: Path | None = None
) -> dict[str, Any]:
    """A role that no column suggests is None, which `dbt run` then asks for."""
    rows = _first_rows(history)
    roles = _roles(rows, has_events=bool(events))
    labels = _labels(rows, roles["treatment"]) if roles["treatment"] else []
    other_outcomes = [name for name in rows.columns if name.lower() in WORDS["outcome"]]
    features = [name for name in rows.columns if name not in [*roles.values(), *other_outcomes]]
    settings = {
        "history": str(history.absolute()),
        "clients": clients and str(clients.absolute()),
        **roles,
        "control": next((label for label in labels if re.fullmatch(CONTROL, label)), None),
        "features": features,
    }
    required = ["treatment", "control", "outcome"]
    if events:
        # A log of sends also holds opens and clicks, which come after them.
        settings |= {"features": None} | _from_events(events, roles)
        required += ["id", "sent_at"]
    return {
        f"uplift_{name}": value
        for name, value in settings.items()
        if value is not None or name in required
    }


def _roles(rows: pd.DataFrame, has_events: bool) -> dict[str, str | None]:
    distinct, times = rows.nunique(), _times(rows)
    sent_at = _best_named(times, SEND_TIMES, in_part=True)
    roles = {"sent_at": sent_at or (times[0] if times and has_events else None)}
    may_recur = has_events or roles["sent_at"]
    candidates = {
        "id": distinct.index[distinct > MOST_ARMS if may_recur else distinct == len(rows)],
        "treatment": distinct.index[distinct.between(2, MOST_ARMS)],
    }
    for role, words in WORDS.items():
        free = [name for name in candidates.get(role, rows.columns) if name not in roles.values()]
        # "past_revenue" is a feature, so the optional roles need their exact name.
        roles[role] = _best_named(free, words, in_part=role in ("id", "treatment", "outcome"))

    free = [name for name in candidates["treatment"] if name not in roles.values()]
    with_control = [
        name
        for name in free
        if any(re.fullmatch(CONTROL, label) and label != "0" for label in _labels(rows, name))
    ]
    if not roles["treatment"] and len(with_control) == 1:
        roles["treatment"] = with_control[0]
    return roles


def _from_events(files: Sequence[Path], roles: dict[str, str | None]) -> dict[str, Any]:
    feeds: dict[str, dict[str, Any]] = {}
    for file in files:
        name = re.sub(r"[^a-z0-9]+", "_", file.stem.lower()).strip("_")
        while not name[:1].isalpha() or name in feeds:
            name = f"events_{name}".strip("_")
        feeds[name] = _feed(file, roles["id"])
    if roles["outcome"]:
        return {"events": feeds}
    outcome = _best_named(list(feeds), PURCHASES, in_part=True) or next(iter(feeds))
    amounts = feeds[outcome].get("amounts", [])
    money = {role: _best_named(amounts, words, in_part=True) for role, words in EVENT_MONEY.items()}
    summed = {role: f"{outcome}.{amount}" for role, amount in money.items() if amount}
    return {"events": feeds, "outcome": outcome, "window_days": WINDOW_DAYS, **summed}


def _feed(file: Path, client_id: str | None) -> dict[str, Any]:
    rows = _first_rows(file)
    ids = [re.escape(client_id.lower()), *WORDS["id"]] if client_id else WORDS["id"]
    id, times = _best_named(rows.columns, ids, in_part=True), _times(rows)
    free = rows[[n for n in rows if n not in [id, *times] and not _best_named([n], ["id"], True)]]
    numbers = list(free.select_dtypes("number"))
    few = range(2, min(MOST_CATEGORY_LEVELS, len(rows) // 2))
    lists = {
        "amounts": numbers,
        "categories": [
            name for name in free if name not in numbers and free[name].nunique() in few
        ],
    }
    at = _best_named(times, EVENT_TIMES, in_part=True) or next(iter(times), None)
    return {"input": str(file.absolute()), "id": id, "at": at} | {
        k: v for k, v in lists.items() if v
    }


def _times(rows: pd.DataFrame) -> list[str]:
    return list(rows.select_dtypes(["datetime", "datetimetz"]))


def _labels(rows: pd.DataFrame, column: str) -> list[str]:
    values = rows[column].dropna().unique().tolist()
    return [f"{value:g}" if isinstance(value, float) else str(value) for value in values]


def _first_rows(file: Path) -> pd.DataFrame:
    with TemporaryDirectory() as scratch:
        try:
            path = prepare(file, Columns(reads_all=True), Path(scratch) / "typed.parquet")
        except UnreadableFile as problem:
            raise UnreadableFile(f'The file "{file}" {problem}') from problem
        return duckdb.connect().sql(f"from {parquet_scan(path)}").limit(SAMPLE_ROWS).df()


def _best_named(names: Iterable[str], words: list[str], in_part: bool) -> str | None:
    patterns = words + [
        rf"(.*[\W_])?{word}([\W_].*)?" for word in words if in_part and len(word) > 1
    ]
    found = (name for pattern in patterns for name in names if re.fullmatch(pattern, name.lower()))
    return next(found, None)
