"""The warehouses that a model is exported to: their limits, and what sqlglot cannot say in them."""

from dataclasses import dataclass
from math import inf

from dbt_uplift.sql import DUCKDB, SPARK


@dataclass(frozen=True)
class Target:
    name: str  # sqlglot's too
    title: str
    # The functions that the compiler may call:
    #   element(position from 1, numbers)   bucket(number, edges): how many it reaches
    #   plain_micros(date or timestamp)     utc_micros(instant)    zone_micros(instant, zone)
    functions: dict[str, str]
    most_bytes: float = inf
    most_columns: float = inf
    reads_decimals: bool = False  # 1e-1 is exact, and slow, unless it is cast
    folds_to_upper: bool = False
    fence: str = ""  # stops a subquery's expressions from being copied to wherever they are used
    setup: str = ""  # to run before the query


_TARGETS = [
    Target(
        "duckdb",
        "DuckDB",
        {
            "element": "[{1}][{0}]",
            "plain_micros": DUCKDB.micros.format("cast({0} as timestamp)"),
            "utc_micros": DUCKDB.utc_micros,
            "zone_micros": DUCKDB.micros.format(DUCKDB.in_zone),
        },
    ),
    Target(
        "postgres",
        "PostgreSQL",
        {
            "element": "(array[{1}]::float8[])[{0}]",
            "bucket": "width_bucket({0}, array[{1}]::float8[])",
            "plain_micros": "(1e6 * date_part('epoch', cast({0} as timestamp)))",
            "utc_micros": "(1e6 * date_part('epoch', {0}))",
            "zone_micros": "(1e6 * date_part('epoch', timezone({1}, {0})))",
        },
        most_columns=1664,
        reads_decimals=True,
        fence=" offset 0",
        setup="set jit = off",  # a large model takes far longer to compile than to run
    ),
    Target(
        "snowflake",
        "Snowflake",
        {
            "element": "cast(get([{1}], {0} - 1) as double)",
            "plain_micros": "date_part(epoch_microsecond, cast({0} as timestamp_ntz))",
            "utc_micros": "date_part(epoch_microsecond, {0})",
            "zone_micros": "date_part(epoch_microsecond,"
            " cast(convert_timezone({1}, {0}) as timestamp_ntz))",
        },
        most_bytes=1_000_000,
        reads_decimals=True,
        folds_to_upper=True,
    ),
    Target(
        "bigquery",
        "BigQuery",
        {
            "element": "[{1}][ordinal({0})]",
            "bucket": "range_bucket({0}, [{1}])",
            "plain_micros": "unix_micros(timestamp({0}))",
            "utc_micros": "unix_micros({0})",
            "zone_micros": "unix_micros(timestamp(datetime({0}, {1})))",
        },
        most_bytes=1_000_000,
        most_columns=10_000,
    ),
    Target(
        "databricks",
        "Databricks",
        {
            "element": "element_at(array({1}), {0})",
            "plain_micros": SPARK.micros.format("cast({0} as timestamp_ntz)"),
            "utc_micros": SPARK.utc_micros,
            "zone_micros": SPARK.micros.format(SPARK.in_zone),
        },
        most_bytes=16_000_000,
    ),
]
TARGETS = {target.name: target for target in _TARGETS}
