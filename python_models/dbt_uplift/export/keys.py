"""From a client's values to the codes that a model sees, through one small integer a feature."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dbt_uplift.export.columns import Columns
from dbt_uplift.learning.formula import PERIOD, Column
from dbt_uplift.planning.recipe import Feature
from dbt_uplift.sql import number
from dbt_uplift.steps.arrays import feature_of
from dbt_uplift.steps.diagnostics import Level


class Key(NamedTuple):
    name: str  # of an integer, counted from 1. Empty if it is the same for every client
    codes: np.ndarray  # the column's code at each value of that integer


@dataclass(frozen=True)
class Keys:
    columns: Columns
    names: list[str]  # of the model's columns, as the macro `encode` gives them
    features: list[Feature]
    levels: list[Level]

    def of(self, column: Column, period: float) -> Key:
        if column.index == PERIOD:
            return Key("", column.encode(np.array([period])))
        name = self.names[column.index]
        if self._feature(name).is_text:
            key, values = self._by_level(name)
            return Key(key, column.encode(values))
        return Key(self._bin(name, column.edges), np.arange(column.n_codes))

    def is_within(self, name: str, low: float, high: float) -> str:
        """A missing value is."""
        if self._feature(name).is_text:
            key, values = self._by_level(name)
            return is_among(key, ~((values < low) | (values > high)))
        value = self.columns.number(self._feature(name))
        return f"coalesce({value} between {number(low)} and {number(high)}, true)"

    def _feature(self, name: str) -> Feature:
        return self.features[feature_of(name)]

    def _by_level(self, name: str) -> tuple[str, np.ndarray]:
        """The level's place, with any other level last, and the model's column at each place."""
        feature, program = self._feature(name), self.columns.program
        levels = [each for each in self.levels if each.column == feature.column]
        if not levels:
            return "", np.zeros(1)
        places = {each.level: place for place, each in enumerate(levels, start=1)}
        places |= {str(int(level)): places[level] for level in _padded(list(places))}
        cases = " ".join(f"when {program.text(text)} then {n}" for text, n in places.items())
        key = program.define(
            f"case {self.columns.text(feature)} {cases} else {len(levels) + 1} end"
        )

        values = [each.model_value * (each.model_column == name) for each in levels]
        return key, np.array([*values, np.nan if levels[0].encoding == "ordinal" else 0], float)

    def _bin(self, name: str, edges: tuple[float, ...]) -> str:
        value, program = self.columns.number(self._feature(name)), self.columns.program
        bounds = _least_doubles(edges)

        def search(low: int, high: int) -> str:
            if low == high:
                return str(low + 2)
            middle = (low + high) // 2
            below, above = search(low, middle), search(middle + 1, high)
            return f"case when {value} < {number(bounds[middle])} then {below} else {above} end"

        if len(bounds) > 1 and "bucket" in program.target.functions:
            bucket = f"uplift_bucket({value}, {program.numbers(bounds)})"
            return program.define(f"coalesce({bucket} + 2, 1)")
        return program.define(f"case when {value} is null then 1 else {search(0, len(bounds))} end")


def is_among(key: str, chosen: np.ndarray) -> str:
    places = np.flatnonzero(chosen) + 1
    if len(places) in (0, len(chosen)):
        return "true" if len(places) else "false"
    if places[-1] == len(places):
        return f"{key} <= {places[-1]}"
    if places[0] == len(chosen) - len(places) + 1:
        return f"{key} >= {places[0]}"
    if len(places) > len(chosen) / 2:
        return f"not {is_among(key, ~chosen)}"
    return f"{key} in ({', '.join(map(str, places))})"


def _least_doubles(edges: tuple[float, ...]) -> np.ndarray:
    """Models round a value to single precision, which not every warehouse has, before comparing."""
    single = np.array(edges, np.float32)
    halfway = (single.astype(np.float64) + np.nextafter(single, np.float32(-np.inf))) / 2
    rounds_up = halfway.astype(np.float32) >= single
    return np.where(rounds_up, halfway, np.nextafter(halfway, np.inf)).clip(-1e300)


def _padded(levels: list[str]) -> list[str]:
    """Codes that still match without their leading zeros, as in the macro `levels_by_column`."""
    as_numbers: Counter[float] = Counter()
    for level in levels:
        with suppress(ValueError):
            as_numbers[float(level)] += 1
    return [
        each for each in levels if re.fullmatch("0[0-9]+", each) and as_numbers[float(each)] == 1
    ]
