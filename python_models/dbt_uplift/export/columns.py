"""The clients' columns, read in any dialect as `planning.table` and `planning.clock` read them."""

from dataclasses import dataclass

from dbt_uplift.export.program import Program
from dbt_uplift.planning.clock import DAY, has_zone
from dbt_uplift.planning.recipe import Column, Feature
from dbt_uplift.planning.table import Table
from dbt_uplift.refusal import refuse_any

NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]{1,2})?$"


@dataclass(frozen=True)
class Columns:
    program: Program
    clients: Table  # for the names and types
    zone: str
    day: int | None  # that ages are counted to. None is the day on which the query runs
    caps: dict[str, int]  # of the days since an event, which is also what never counts as

    def text(self, feature: Feature) -> str:
        column = self._find(feature)
        value = self.program.column(column.name)
        text = f"nullif(cast({value} as text), '')"
        if column.kind == "fraction":
            size = f"abs(cast({value} as double))"
            text = (
                f"case when {size} < 9e18 and {value} = floor({value})"
                f" then cast(cast({value} as bigint) as text) when {size} < 1e300 then {text} end"
            )
        return self.program.read(f"coalesce({text}, '(missing)')")

    def number(self, feature: Feature) -> str:
        """A finite double, or NULL."""
        column = self._find(feature)
        value = self._age(column) if feature.is_age else self._number(column)
        if cap := self.caps.get(feature.source.name):
            value = f"case when {value} < {cap} then {value} else {cap}e0 end"
        return self.program.read(value)

    def _find(self, feature: Feature) -> Column:
        # Warehouses do not agree on which texts are times, and some stop at one that is not.
        kinds = ["date"] if feature.is_age or feature.kind == "date" else []
        column = self.clients.find(feature.source.name, "uplift_export_sql", kinds)
        refuse_any(self.clients.problems)
        return column

    def _number(self, column: Column) -> str:
        value = self.program.column(column.name)
        double = f"cast({value} as double)"
        match column.kind:
            case "integer":
                return double
            case "boolean":
                return f"cast(cast(cast({value} as boolean) as int) as double)"
            case "fraction":
                return f"case when abs({double}) < 1e300 then {double} end"
            case "date":
                micros = "utc_micros" if has_zone(self.clients, column) else "plain_micros"
                return f"uplift_{micros}({value}) / {DAY}e0"
        text = f"lower(trim(cast({value} as text)))"
        return (
            f"case when {text} in ('true', 'yes', 't', 'y') then 1e0"
            f" when {text} in ('false', 'no', 'f', 'n') then 0e0"
            f" when regexp_like({text}, '{NUMBER}') then cast({text} as double) end"
        )

    def _age(self, column: Column) -> str:
        def day(time: str, is_instant: bool) -> str:
            zoned = f"uplift_zone_micros({time}, {self.program.text(self.zone)})"
            return f"floor({zoned if is_instant else f'uplift_plain_micros({time})'} / {DAY}e0)"

        today = day("current_timestamp", True) if self.day is None else self.day
        then = day(self.program.column(column.name), has_zone(self.clients, column))
        return f"cast({today} - {then} as double)"
