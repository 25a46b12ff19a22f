"""Binned rows, as the GLM and the trees take them, and ways to split and thin a sample."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dbt_uplift.learning.binning import Feature
from dbt_uplift.learning.data import Sample
from dbt_uplift.learning.formula import PERIOD


@dataclass(frozen=True)
class Rows:
    features: tuple[Feature, ...]
    codes: np.ndarray  # (features, n)
    arm: np.ndarray
    n_arms: int
    weight: np.ndarray
    bucket: np.ndarray

    @classmethod
    def of(cls, sample: Sample, features: tuple[Feature, ...], n_arms: int) -> Self:
        codes = np.empty((len(features), len(sample.arm)), np.uint8)
        for row, column in zip(codes, (feature.column for feature in features), strict=True):
            values = sample.period if column.index == PERIOD else sample.features[:, column.index]
            row[:] = column.encode(values)
        return cls(
            features, codes, sample.arm.astype(np.intp), n_arms, sample.weight, sample.bucket
        )

    def __len__(self) -> int:
        return len(self.arm)

    def take(self, chosen: np.ndarray) -> Self:
        """The rows at some positions, or under a boolean mask."""
        at = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        codes, arm = self.codes.take(at, axis=1), self.arm[at]
        return replace(self, codes=codes, arm=arm, weight=self.weight[at], bucket=self.bucket[at])

    def pooled(self) -> Self:
        """The same rows, for a model that is blind to the arm."""
        return replace(self, arm=np.zeros_like(self.arm), n_arms=1)

    def weighted(self, factor: np.ndarray) -> Self:
        return replace(self, weight=self.weight * factor)


def thin[S: Sample](sample: S, stratum: np.ndarray, limit: int) -> S:
    """At most `limit` rows: small strata whole, and a reweighted prefix of each large one."""
    if len(stratum) <= limit:
        return sample
    sizes = np.bincount(stratum)
    ascending = np.sort(sizes)
    smaller = np.cumsum(ascending) - ascending
    cap = ((limit - smaller) // np.arange(len(sizes), 0, -1)).max()
    kept = np.ones(len(stratum), bool)
    weight = sample.weight.astype(np.float64)
    for large in np.flatnonzero(sizes > cap):
        members = np.flatnonzero(stratum == large)
        kept[members[cap:]] = False
        weight[members[:cap]] *= weight[members].sum() / weight[members[:cap]].sum()
    return replace(sample, weight=weight).take(kept)
