"""A rule in words, and in SQL on the user's own columns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dbt_uplift.explaining.policy_tree import Rule
from dbt_uplift.explaining.scales import Levels, Ranges
from dbt_uplift.planning.clock import DAY, as_date
from dbt_uplift.planning.recipe import Column
from dbt_uplift.planning.table import Table

MISSING = "(missing)"


class Condition(NamedTuple):
    sql: str
    words: str


@dataclass(frozen=True)
class Writer:
    clients: Table
    today: int  # the day since 1970 that ages are counted to

    def condition(self, rule: Rule) -> Condition:
        parts = [
            self._levels(scale, met) if isinstance(scale, Levels) else self._range(scale, met)
            for scale, met in rule.cells.items()
        ]
        sql, words = zip(*parts or [Condition("true", "everyone")], strict=True)
        # A comma keeps an "or" within its own condition.
        return Condition(
            " and ".join(sql), (", and " if " or " in "".join(words) else " and ").join(words)
        )

    def _levels(self, scale: Levels, met: np.ndarray) -> Condition:
        """It names the side that does not hold the other levels."""
        column, is_negated = self._column(scale), bool(met[-1])
        named = [each.level for each, m in zip(scale.levels, met, strict=False) if m != is_negated]
        subject, values = self._spelt(column, named)
        tests = [f"{subject} {'not in' if is_negated else 'in'} ({', '.join(values)})"]
        tests = tests if values else [f"{subject} is not null" if is_negated else "false"]
        if is_negated != (MISSING in named):
            tests.append(f"{subject} is null")
        words = _listed(["missing" if level == MISSING else level for level in named])
        return Condition(_any(tests), f"{scale.feature.name} is {'not ' * is_negated}{words}")

    def _spelt(self, column: Column, levels: list[str]) -> tuple[str, list[str]]:
        """The column, and the levels as its type holds them. Empty text counts as missing."""
        texts = ["" if level == MISSING else level for level in levels]
        if column.kind in ("integer", "fraction"):
            return column.sql, [text for text in texts if _is_number(text)]
        is_plain = self.clients.types[column.name] in ("varchar", "string")
        subject = column.sql if is_plain else self.clients.as_text(column)
        return subject, list(map(self.clients.dialect.literal, texts))

    def _range(self, scale: Ranges, met: np.ndarray) -> Condition:
        column, name, cells = self._column(scale), scale.feature.name, np.flatnonzero(met[:-1])
        subject = self._subject(scale, column)
        if not len(cells):
            return Condition(f"{subject} is null", f"{name} is missing")
        low, high = (
            float(scale.cuts[place]) if 0 <= place < len(scale.cuts) else None
            for place in (cells[0] - 1, cells[-1])
        )
        ends = [(sign, end) for sign, end in ((">=", low), ("<", high)) if end is not None]
        if not ends:
            return Condition(f"{subject} is not null", f"{name} is known")
        tests = [" and ".join(subject + self._bound(scale, column, *end) for end in ends)]
        tests += [f"{subject} is null"] * bool(met[-1])
        missing = " or missing" * bool(met[-1] and scale.has_missing)
        return Condition(_any(tests), f"{name} is {_between(scale, low, high)}{missing}")

    def _column(self, scale: Levels | Ranges) -> Column:
        return self.clients.find(scale.feature.source.name, "uplift_features")

    def _subject(self, scale: Ranges, column: Column) -> str:
        if column.kind != "text":
            return column.sql
        is_date = scale.feature.is_age or scale.feature.kind == "date"
        return f"try_cast({column.sql} as timestamp)" if is_date else self.clients.as_number(column)

    def _bound(self, scale: Ranges, column: Column, sign: str, end: float) -> str:
        if scale.feature.is_age:  # the older, the earlier
            sign, end = "<" if sign == ">=" else ">=", self.today - np.ceil(end) + 1
        if scale.feature.is_age or scale.feature.kind == "date":
            return f" {sign} date '{as_date(end * DAY)}'"
        if column.kind == "boolean":
            return " = true" if sign == ">=" else " = false"
        return f" {sign} {_plain(end)}"


def _between(scale: Ranges, low: float | None, high: float | None) -> str:
    if scale.is_flag:
        return "no" if low is None else "yes"
    is_date = scale.feature.kind == "date"
    start, end = (
        None if each is None else as_date(each * DAY) if is_date else _plain(each)
        for each in (low, high)
    )
    below = f"{'before' if is_date else 'under'} {end}"
    if start is None:
        return below
    return (
        f"at least {start}" * (not is_date)
        + f"from {start}" * is_date
        + f" but {below}" * bool(end)
    )


def _plain(value: float) -> str:
    return np.format_float_positional(value, trim="-") if 1e-9 < abs(value) < 1e15 else f"{value:g}"


def _is_number(text: str) -> bool:
    return text.isascii() and text.removeprefix("-").replace(".", "", 1).isdigit()


def _any(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"({' or '.join(tests)})"


def _listed(words: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
