"""Find the terms that a GLM lacks, in the manner of MARS (Friedman, 1991).

Histograms of the residuals give a rough score to every shape of every feature, alone and times each
basis that already matters. The best are then tested exactly, against a bar that rises with the
number of terms tried.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from dbt_uplift.learning.glm.shrinkage import Posterior
from dbt_uplift.learning.glm.terms import Basis, Design, Term, expand, scopes
from dbt_uplift.learning.rows import Rows

MAX_PARENTS = 20
MAX_FACTORS = 3
SHORTLIST = 24
MAX_FOUND = 12
BAR = (11.0, 15.0, 18.0)  # the squared z-score to pass, by the number of factors, for 10 features


class Search:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        sizes = [feature.column.n_codes * rows.n_arms for feature in rows.features]
        self._starts = np.cumsum([0, *sizes], dtype=np.int32)
        cells = rows.codes.T.astype(np.int32, order="C") * np.int32(rows.n_arms)
        cells += self._starts[:-1]
        cells += rows.arm.astype(np.int32)[:, None]
        pointers = np.arange(len(rows) + 1, dtype=np.int32) * len(sizes)
        self._cell_of_row = sparse.csc_array(
            (np.ones(cells.size, np.float32), cells.ravel(), pointers),
            shape=(self._starts[-1], len(rows)),
        )

    def scan(
        self, parents: Sequence[Basis], pull: np.ndarray, curvature: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The best shape and its squared z-score, each by feature, scope and parent."""
        rows, covers = self._rows, scopes(self._rows.n_arms).astype(np.float32)
        values = expand(rows, parents)
        histograms = self._cell_of_row @ np.vstack([values * pull, values**2 * curvature]).T
        best = np.zeros((len(rows.features), len(covers) * len(parents)), int)
        scores = np.zeros(best.shape)
        for i, feature in enumerate(rows.features):
            by_arm = histograms[self._starts[i] : self._starts[i + 1]]
            by_scope = covers @ by_arm.reshape(feature.column.n_codes, rows.n_arms, -1)
            pulls = by_scope[..., : len(parents)].reshape(len(by_scope), -1)
            masses = by_scope[..., len(parents) :].reshape(len(by_scope), -1)
            total = masses.sum(axis=0) + 1e-9
            mean = feature.shapes @ masses / total
            squares = feature.shapes**2 @ masses
            spread = (squares - total * mean**2).clip(1e-4 * squares) + 1
            score = (feature.shapes @ pulls - mean * pulls.sum(axis=0)) ** 2 / spread
            best[i], scores[i] = score.argmax(axis=0), score.max(axis=0)
        shape = len(rows.features), len(covers), len(parents)
        return best.reshape(shape), scores.reshape(shape)

    def find(
        self, design: Design, posterior: Posterior, pull: np.ndarray, curvature: np.ndarray
    ) -> list[Term]:
        """Terms that pass the bar given the model, and given each other."""
        shortlist = self._shortlist(self._parents(design, posterior), pull, curvature)
        known = set(design.terms)
        terms = [term for term in shortlist if term not in known]
        if not terms:
            return []
        trial = Design(self._rows, terms)
        gram = trial.gram(curvature)
        # Where residuals are larger than the model expects, a few outliers must not pass as a term.
        excess = (trial.sums(pull**2, power=2) / (gram.diagonal() + 1e-9)).clip(1)
        explained = posterior.root @ design.gram(curvature, trial)
        ridge = 1e-4 * gram.diagonal() + 0.25
        gram += np.diag(ridge) - explained.T @ explained
        imbalance = design.sums(pull) - posterior.coefficients / posterior.variances
        moment = trial.sums(pull) - explained.T @ (posterior.root @ imbalance)

        bar = np.array([self._bar(term.basis) for term in terms])
        found: list[Term] = []
        while len(found) < MAX_FOUND:
            surplus = moment**2 / gram.diagonal().clip(ridge) / excess - bar
            best = surplus.argmax()
            if surplus[best] < 0:
                break
            found.append(terms[best])
            overlap = gram[best] / max(gram[best, best], ridge[best])
            moment = moment - overlap * moment[best]
            gram = gram - np.outer(overlap, gram[best])
            bar[best] = np.inf
        return found

    def _bar(self, basis: Basis) -> float:
        return BAR[max(len(basis), 1) - 1] + 2 * np.log(max(len(self._rows.features) / 10, 1))

    def _parents(self, design: Design, posterior: Posterior) -> list[Basis]:
        """The bases that matter most, their factors, and the mirror images of those."""
        parents: list[Basis] = [()]
        for i in np.argsort(-posterior.freedom, kind="stable"):
            if posterior.freedom[i] < 0.5:
                break
            basis = design.terms[i].basis
            if len(basis) < MAX_FACTORS:
                parents.append(basis)
            for feature, shape in basis:
                mirror = self._rows.features[feature].mirror[shape]
                parents += [((feature, shape),), ((feature, mirror),)]
        return list(dict.fromkeys(parents))[:MAX_PARENTS]

    def _shortlist(
        self, parents: list[Basis], pull: np.ndarray, curvature: np.ndarray
    ) -> list[Term]:
        best, scores = self.scan(parents, pull, curvature)
        scores /= [self._bar((*parent, (0, 0))) for parent in parents]
        terms = []
        for cell in np.argsort(-scores, axis=None, kind="stable")[:SHORTLIST]:
            feature, scope, at = map(int, np.unravel_index(cell, scores.shape))
            if scores[feature, scope, at] < 0.3:
                break
            shape, parent = int(best[feature, scope, at]), parents[at]
            terms.append(Term(parent, scope))
            for variant in (shape, self._rows.features[feature].mirror[shape], 0):
                terms.append(Term(tuple(sorted((*parent, (feature, variant)))), scope))
                terms.append(Term(((feature, variant),), scope))
        return list(dict.fromkeys(terms))
