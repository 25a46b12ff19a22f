"""The SQL that Python writes and that differs between engines. Users' text stays text in it."""

from collections.abc import Callable
from dataclasses import dataclass


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def number(value: float) -> str:
    """Both engines read 0.1 as a decimal, and 1e-1 as a double."""
    text = repr(float(value))
    return text if "e" in text else f"{text}e0"


@dataclass(frozen=True)
class Dialect:
    literal: Callable[[str], str]
    identifier: Callable[[str], str]
    epoch_days: str  # of the moment {}
    hash: str  # of the columns {}, as a whole number of 63 bits


DUCKDB = Dialect(literal, identifier, "epoch({}) / 86400e0", "cast(hash({}) >> 1 as bigint)")
SPARK = Dialect(
    lambda text: "'" + text.translate({92: r"\\", 39: r"\'", 36: r"\u0024"}) + "'",
    lambda name: "`" + name.replace("`", "``") + "`",
    "unix_micros(cast({} as timestamp)) / 86400e6",
    "shiftrightunsigned(xxhash64({}), 1)",
)
