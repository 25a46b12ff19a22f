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
    plain_timestamp: str  # the type with no zone
    instant: str  # the type with one
    micros: str  # since 1970, of the plain timestamp {}
    utc_micros: str  # of the instant {}
    in_zone: str  # the instant {0} as a plain timestamp in the zone {1}


DUCKDB = Dialect(
    literal,
    identifier,
    epoch_days="epoch({}) / 86400e0",
    hash="cast(hash({}) >> 1 as bigint)",
    plain_timestamp="timestamp",
    instant="timestamp with time zone",
    micros="epoch_us({})",
    utc_micros="epoch_us({})",
    in_zone="timezone({1}, {0})",
)
SPARK = Dialect(
    lambda text: "'" + text.translate({92: r"\\", 39: r"\'", 36: r"\u0024"}) + "'",
    lambda name: "`" + name.replace("`", "``") + "`",
    epoch_days="unix_micros(cast({} as timestamp)) / 86400e6",
    hash="shiftrightunsigned(xxhash64({}), 1)",
    plain_timestamp="timestamp_ntz",
    instant="timestamp",
    micros="timestampdiff(microsecond, timestamp_ntz '1970-01-01 00:00:00', {})",
    utc_micros="unix_micros({})",
    in_zone="convert_timezone('UTC', {1}, timestamp_ntz '1970-01-01 00:00:00'"
    " + unix_micros({0}) * interval '0.000001' second)",
)
