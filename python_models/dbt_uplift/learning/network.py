"""A fitted network of rectified units, with one output."""

from dataclasses import dataclass

import numpy as np

from dbt_uplift.learning.formula import Batch, Formula
from dbt_uplift.learning.lookups import Lookup

CLIENTS = 1_024  # passed through the layers at once: few enough to stay in the CPU's cache


@dataclass(frozen=True, eq=False)
class Network(Formula):
    """Its inputs are the rows of each lookup's table, and then the operands."""

    lookups: tuple[Lookup, ...]
    operands: tuple[Formula, ...]
    weights: tuple[np.ndarray, ...]  # by layer, (inputs, units)
    biases: tuple[np.ndarray, ...]

    def evaluate(self, batch: Batch) -> np.ndarray:
        looked_up = (each.table.take(batch.codes(each.column), axis=1) for each in self.lookups)
        inputs = np.concatenate([*looked_up, *map(batch.value, self.operands)])
        output = np.empty((1, batch.size))
        for start in range(0, batch.size, CLIENTS):
            units = inputs[:, start : start + CLIENTS]
            for layer, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
                units = weights.T @ (np.maximum(units, 0, out=units) if layer else units)
                units += biases[:, None]
            output[:, start : start + CLIENTS] = units
        return output
