"""One of the user's inputs: finding its columns, and reading them whatever their types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from dbt_uplift.engine import Engine
from dbt_uplift.planning import settings
from dbt_uplift.planning.recipe import Amount, Column, Feature
from dbt_uplift.refusal import nearest
from dbt_uplift.sql import Dialect, number

ROW_NUMBER = "uplift_row_number"
SEND_TIME, SEND_DAY, IS_SENT = "uplift_send_time", "uplift_send_day", "uplift_is_sent"
KINDS = {
    "integer": r"u?(tiny|small|big|huge)?int(eger)?|long|bignum",
    "fraction": r"(double|float|real|decimal|numeric)[^\[]*",
    "boolean": r"bool(ean)?",
    "date": r"(date|timestamp)[^\[]*",
    "text": r"(varchar|string|text|char|enum|uuid|time|void).*(?<!\])",
}
NUMERIC = ("integer", "fraction", "boolean")
LOST_IN_ARROW = ("hugeint", "uhugeint", "bignum", "uuid", "enum")


@dataclass(frozen=True)
class Query:
    """An input in standard columns. The macro `input_rows` writes it as SQL."""

    source: str
    columns: dict[str, str]  # each one's expression


@dataclass(frozen=True)
class Table:
    """Looking for a column that is absent or unfit adds to `problems`, so all are told at once."""

    setting: str  # history, clients, results or events.<name>
    source: str  # SQL that can follow `from`
    types: dict[str, str]
    dialect: Dialect
    problems: list[str]
    built: list[str] = field(default_factory=list)  # the features that events added

    @classmethod
    def of(cls, engine: Engine, setting: str, source: str, problems: list[str]) -> Table:
        types = engine.types(engine.query(f"select * from {source}"))
        types = {name: kind.lower() for name, kind in types.items()}
        return cls(setting, source, types, engine.dialect, problems)

    @property
    def names(self) -> list[str]:
        """The user's own."""
        added = {ROW_NUMBER, SEND_TIME, SEND_DAY, IS_SENT, *self.built}
        return [name for name in self.types if name not in added]

    def get(self, name: str) -> Column | None:
        """The column of that name, in any letter case."""
        for own, type_name in self.types.items():
            if own.lower() == name.lower():
                kinds = (kind for kind, form in KINDS.items() if re.fullmatch(form, type_name))
                return Column(own, self.dialect.identifier(own), next(kinds, type_name))
        return None

    def find(self, name: str, needed_by: str, kinds: Sequence[str] = ()) -> Column:
        column = self.get(name)
        if column is None:
            self.problems.append(
                f'{needed_by} needs the column "{name}", which uplift_{self.setting} lacks. '
                f'Did you mean "{nearest(name, [*self.names, *self.built])}"?'
            )
        elif kinds and column.kind not in kinds:
            self.problems.append(
                f'{needed_by} needs "{column.name}" to be of type {" or ".join(kinds)}, but in '
                f"uplift_{self.setting} it is {column.kind}. Convert it, or leave it out."
            )
        return column or Column(name, "null", "absent")

    def find_optional(self, name: str | None, needed_by: str) -> Column | None:
        return self.find(name, needed_by) if name else None

    def find_amount(self, amount: settings.Amount, needed_by: str) -> Amount:
        """A number stays a number. Values that cannot be read are left to the checks."""
        if isinstance(amount, str):
            return self.find(amount, needed_by, ("integer", "fraction", "text"))
        return amount

    def find_id(self, name: str | None) -> Column:
        if name:
            return self.find(name, "uplift_id")
        if ROW_NUMBER not in self.types:
            self.problems.append(
                "uplift_id is missing. The rows of a table have no order, so set it to the column "
                f"of uplift_{self.setting} that names the client."
            )
        return self.get(ROW_NUMBER) or Column(ROW_NUMBER, "null", "absent")

    def as_id(self, column: Column) -> str:
        """As given, but as text where Python could not hand the type back."""
        is_lost = self.types.get(column.name, "").startswith(LOST_IN_ARROW)
        return self.as_text(column) if is_lost else column.sql

    def as_text(self, column: Column) -> str:
        """1.0 reads as "1", so that a label or id is the same in every file format."""
        value = column.sql
        if column.kind != "fraction":
            return f"nullif(cast({value} as string), '')"
        return (
            f"case when {value} = try_cast({value} as bigint)"
            f" then cast(cast({value} as bigint) as string)"
            f" when not isnan({value}) then cast({value} as string) end"
        )

    def as_number(self, amount: Amount | None) -> str:
        """A finite double, or NULL. Yes and true are 1, and a date is days since 1970."""
        if amount is None:
            return "cast(null as double)"
        if not isinstance(amount, Column):
            return number(amount)
        if amount.kind in ("integer", "boolean"):
            return f"cast({amount.sql} as double)"
        if amount.kind == "fraction":
            return _finite(f"cast({amount.sql} as double)")
        if amount.kind == "date":
            return self.dialect.epoch_days.format(amount.sql)
        text = f"lower(trim(cast({amount.sql} as string)))"
        return (
            f"case when {text} in ('true', 'yes', 't', 'y') then 1e0"
            f" when {text} in ('false', 'no', 'f', 'n') then 0e0"
            f" else {_finite(f'try_cast({text} as double)')} end"
        )

    def as_feature(self, column: Column, feature: Feature) -> str:
        """A double, or for a category, text in which a missing value is a level of its own."""
        if feature.is_text:
            return f"coalesce({self.as_text(column)}, '(missing)')"
        if feature.kind == "date" and column.kind == "text":
            return self.dialect.epoch_days.format(f"try_cast({column.sql} as timestamp)")
        return self.as_number(column)

    def by_label(self, label: str, values: dict[str, str]) -> str:
        """The one of these expressions that a row's label picks."""
        cases = (f"when {self.dialect.literal(key)} then {value}" for key, value in values.items())
        return f"case {label} {' '.join(cases)} end"


def _finite(value: str) -> str:
    """Both engines sort NaN above every number."""
    return f"case when abs({value}) < 1e300 then {value} end"
