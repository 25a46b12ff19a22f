"""Dates, timestamps and instants on one scale: microseconds since 1970 on the user's own clock."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from dbt_uplift.files.formats import OFFSET
from dbt_uplift.planning.recipe import Column
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import Table

DAY = 86_400_000_000
EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)
TIME_KINDS = ("date", "text")


@dataclass(frozen=True)
class Clock:
    zone: str
    next_send: datetime  # with its zone

    @classmethod
    def of(cls, settings: Settings) -> Self:
        zone = settings.time_zone or "UTC"
        now = datetime.now(UTC).replace(microsecond=0)
        moment = datetime.fromisoformat(settings.as_of) if settings.as_of else now
        return cls(zone, moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone)))

    @property
    def as_of(self) -> int:
        return self.time_of(self.next_send)

    def time_of(self, instant: datetime) -> int:
        local = instant.astimezone(ZoneInfo(self.zone))
        return (local.replace(tzinfo=None) - EPOCH) // MICROSECOND

    def time(self, table: Table, column: Column) -> str:
        """SQL for a column's time, whatever zone the engine's session has. NULL if unreadable."""
        dialect = table.dialect

        def zoned(value: str) -> str:
            if self.zone == "UTC":
                return dialect.utc_micros.format(value)
            return dialect.micros.format(dialect.in_zone.format(value, dialect.literal(self.zone)))

        def plain(value: str) -> str:
            return dialect.micros.format(f"try_cast({value} as {dialect.plain_timestamp})")

        if column.kind == "date":
            instant = f"cast({column.sql} as {dialect.instant})"
            return zoned(instant) if has_zone(table, column) else plain(column.sql)
        text = f"trim(cast({column.sql} as string))"
        instant = f"try_cast(replace(replace({text}, ' +', '+'), ' -', '-') as {dialect.instant})"
        has_offset = f"regexp_extract({text}, {dialect.literal(OFFSET)}, 0) <> ''"
        return f"if({has_offset}, {zoned(instant)}, {plain(text)})"

    def age(self, table: Table, column: Column, at: str | int) -> str:
        """SQL for the calendar days from a column's time to the time `at`."""
        return f"cast({day_of(at)} - {day_of(self.time(table, column))} as double)"


def has_zone(table: Table, column: Column) -> bool:
    return table.types.get(column.name) in (table.dialect.instant, "timestamptz_ns")


def day_of(time: str | int) -> str:
    return f"cast(floor({time} / {DAY}e0) as int)"


def as_date(time: float) -> str:
    return (EPOCH + timedelta(days=time // DAY)).date().isoformat()
