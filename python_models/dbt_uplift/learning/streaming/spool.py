"""A regression's rows, binned and kept on disk so that they can be read many times."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dbt_uplift.learning.binning import Feature
from dbt_uplift.learning.formula import Formula
from dbt_uplift.learning.rows import Rows

CHUNK_ROWS = 50_000  # at least, but for the last


class Chunk(NamedTuple):
    codes: np.ndarray  # (features, n)
    baseline: np.ndarray
    response: np.ndarray
    weight: np.ndarray


class Spool:
    """It reads back with a standardised response, and weights whose mean is 1."""

    def __init__(self, path: Path, features: tuple[Feature, ...]) -> None:
        self.features = features
        self.size = 0
        self._path = path
        self._parts: list[int] = []  # how many appends make each chunk
        self._room = 0
        self._moments = np.zeros(3)
        self._squared_weight = 0.0

    def append(self, *columns: np.ndarray) -> None:
        part = Chunk(*columns)
        if not len(part.response):
            return
        with self._path.open("ab") as file:
            np.save(file, part.codes)
            np.save(file, np.array(part[1:], np.float32))
        if self._room <= 0:
            self._parts, self._room = [*self._parts, 0], CHUNK_ROWS
        self._parts[-1] += 1
        self._room -= len(part.response)
        self.size += len(part.response)
        self._moments += [part.weight @ part.response**power for power in range(3)]
        self._squared_weight += part.weight @ part.weight

    @property
    def effective_size(self) -> float:
        """How many rows of equal weight would say as much."""
        return self._moments[0] ** 2 / (self._squared_weight or 1)

    def __len__(self) -> int:
        return len(self._parts)

    def __iter__(self) -> Iterator[Chunk]:
        mean, deviation = self._units
        mean_weight = float(self._moments[0] / self.size)
        with self._path.open("rb") as file:
            for parts in self._parts:
                loaded = [np.load(file) for _ in range(2 * parts)]
                baseline, response, weight = np.hstack(loaded[1::2])
                standard = (response - mean) / deviation
                yield Chunk(np.hstack(loaded[::2]), baseline, standard, weight / mean_weight)

    def rows(self, chunk: Chunk) -> Rows:
        nothing = np.zeros(len(chunk.response), np.intp)
        return Rows(self.features, chunk.codes, nothing, 1, chunk.weight, nothing)

    def in_units(self, standardised: Formula) -> Formula:
        mean, deviation = self._units
        return standardised * deviation + mean

    @property
    def _units(self) -> tuple[float, float]:
        _, mean, square = (self._moments / self._moments[0]).tolist()
        return mean, max(square - mean**2, 0) ** 0.5 or 1
