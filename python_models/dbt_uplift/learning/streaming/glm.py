"""The GLM on any number of rows: curvatures come from one chunk, and slopes from them all.

A pass over the spool finds the gap between all rows' slopes and the chunk's. The gap changes little
as the fit moves, so one pass serves many steps (Johnson and Zhang, 2013).
"""

from collections.abc import Sequence

import numpy as np

from dbt_uplift.learning.formula import Batch, Formula
from dbt_uplift.learning.glm.fit import grow
from dbt_uplift.learning.glm.model import Glm
from dbt_uplift.learning.glm.terms import Basis, Cells, Design, expand, to_formula
from dbt_uplift.learning.links import IDENTITY
from dbt_uplift.learning.streaming.spool import Chunk, Spool


def fit(spool: Spool) -> Formula:
    glm = StreamedGlm(spool)
    grow(glm)
    glm.read_all([])
    return glm.finish()[0]


class StreamedGlm(Glm):
    def __init__(self, spool: Spool) -> None:
        self._spool, first = spool, next(iter(spool))
        self._gaps: dict[Basis, list[np.ndarray]] = {}  # by parent, feature and code
        super().__init__(
            spool.rows(first), first.response, IDENTITY, spool.size / len(first.response)
        )

    def sums(self, design: Design) -> np.ndarray:
        bases = [term.basis for term in design.terms]
        if any(self._parent(basis, self._gaps) is None for basis in bases):
            self.read_all([])
        return super().sums(design) + self._information * np.array(list(map(self._gap, bases)))

    def histograms(self, parents: Sequence[Basis]) -> list[np.ndarray]:
        self.read_all(parents)
        histograms = super().histograms(parents)
        for feature, histogram in enumerate(histograms):
            gaps = np.column_stack([self._gaps[parent][feature] for parent in parents])
            histogram[:, : len(parents)] += self._information * gaps
        return histograms

    def read_all(self, wanted: Sequence[Basis]) -> None:
        """Find the gaps for the model's terms, and for any shape times a wanted basis."""
        parents = dict.fromkeys([(), *wanted])
        for basis, _ in self.design.terms:
            if self._parent(basis, parents) is None:
                parents[basis[:-1]] = None
        formula = to_formula(self.rows, self.design.terms, self.coefficients)
        by_chunk = (self._slopes(chunk, formula, list(parents)) for chunk in self._spool)
        gaps = next(by_chunk) * (1 - self.copies)
        for slopes in by_chunk:
            gaps += slopes
        self._gaps = {parent: self.cells.split(gaps[:, i]) for i, parent in enumerate(parents)}

    def _slopes(self, chunk: Chunk, formula: Formula, parents: list[Basis]) -> np.ndarray:
        rows = self._spool.rows(chunk)
        codes = {
            feature.column: row for feature, row in zip(rows.features, rows.codes, strict=True)
        }
        (margin,) = formula.evaluate(Batch.of_codes(codes, len(rows)))
        pull = (chunk.weight * (chunk.response - margin)).astype(np.float32)
        return Cells(rows).sums(expand(rows, parents) * pull).astype(np.float64)

    @property
    def _information(self) -> float:
        """That of a row of weight 1."""
        return float(self.curvature.sum() / self.rows.weight.sum() / self.copies)

    def _gap(self, basis: Basis) -> float:
        if basis in self._gaps:
            return self._gaps[basis][0].sum()
        at = self._parent(basis, self._gaps)
        assert at is not None
        feature, shape = basis[at]
        gaps = self._gaps[basis[:at] + basis[at + 1 :]][feature]
        return self.rows.features[feature].shapes[shape] @ gaps

    @staticmethod
    def _parent(basis: Basis, parents: dict) -> int | None:
        """The position of a factor without which the basis is one of the parents."""
        if basis in parents:
            return 0
        return next((i for i in range(len(basis)) if basis[:i] + basis[i + 1 :] in parents), None)
