"""Find the terms that a GLM lacks, in the manner of MARS (Friedman, 1991).

Histograms of the residuals give a rough score to every shape of every feature, alone and times each
basis that already matters. The best are then tested exactly, against a bar that rises with the
number of terms tried.
"""

from collections.abc import Sequence

import numpy as np

from dbt_uplift.learning.glm.model import Glm
from dbt_uplift.learning.glm.shrinkage import solve
from dbt_uplift.learning.glm.terms import Basis, Design, Term, scopes

MAX_PARENTS = 20
MAX_FACTORS = 3
SHORTLIST = 24
SHORTLIST_BAR = 0.3  # of the bar: the rough score is low for terms that resemble the model's
MAX_TESTS = 20
BAR = (14.0, 20.0, 24.0)  # the squared z-score to pass, by the number of factors, for 10 features


class Search:
    def __init__(self, glm: Glm) -> None:
        self._glm = glm
        self._rows = glm.rows

    def promise(self) -> np.ndarray:
        """Each feature's best squared z-score against the residuals."""
        return self._scan([()])[1].max(axis=(1, 2))

    def find(self) -> list[Term]:
        """Terms that pass the bar given the model, and given each other."""
        glm, known = self._glm, set(self._glm.design.terms)
        terms = [term for term in self._shortlist() if term not in known]
        if not terms:
            return []
        trial = Design(self._rows, terms)

        # The trial terms' normal equations, less what the model's terms can account for.
        posterior = solve(*glm.quadratic(), glm.variances)
        shared = glm.design.gram(glm.curvature, trial)
        explained = posterior.root @ shared
        gram = trial.gram(glm.curvature, trial)
        ridge = 1e-4 * gram.diagonal() + 0.25 + glm.unseen
        gram += np.diag(ridge) - explained.T @ explained
        moment = glm.sums(trial) - (posterior.coefficients - glm.coefficients) @ shared

        bar = np.array([self._bar(len(term.basis)) for term in terms])
        directions = np.eye(len(terms))  # each trial term, less what those found account for
        found: list[Term] = []
        for _ in range(MAX_TESTS):
            surplus = moment**2 / gram.diagonal().clip(ridge) - bar
            best = surplus.argmax()
            if surplus[best] < 0:
                break
            # Test again against the residuals' own size, or a few outliers would pass as a term.
            redundant = posterior.root.T @ (explained @ directions[best])
            novel = trial.margin(directions[best]) - glm.design.margin(redundant)
            noise = np.sum((novel * glm.pull) ** 2) / glm.copies + glm.unseen
            if moment[best] ** 2 > bar[best] * noise:
                found.append(terms[best])
                overlap = gram[best] / max(gram[best, best], ridge[best])
                moment = moment - overlap * moment[best]
                gram = gram - np.outer(overlap, gram[best])
                directions = directions - np.outer(overlap, directions[best])
            bar[best] = np.inf
        return found

    def _bar(self, n_factors: int) -> float:
        return BAR[max(n_factors, 1) - 1] + 2 * np.log(max(len(self._rows.features) / 10, 1))

    def _parents(self) -> list[Basis]:
        """The bases that matter most, their factors, and the mirror images of those."""
        parents: list[Basis] = [()]
        for basis in self._glm.bases_that_matter():
            if len(basis) < MAX_FACTORS:
                parents.append(basis)
            for feature, shape in basis:
                mirror = self._rows.features[feature].mirror[shape]
                parents += [((feature, shape),), ((feature, mirror),)]
        return list(dict.fromkeys(parents))[:MAX_PARENTS]

    def _shortlist(self) -> list[Term]:
        parents = self._parents()
        best, scores = self._scan(parents)
        scores /= [self._bar(len(parent) + 1) for parent in parents]
        terms = []
        for cell in np.argsort(-scores, axis=None, kind="stable")[:SHORTLIST]:
            feature, scope, at = map(int, np.unravel_index(cell, scores.shape))
            if scores[feature, scope, at] < SHORTLIST_BAR:
                break
            shape, parent = int(best[feature, scope, at]), parents[at]
            # The rough score cannot tell a shape from its mirror, a line (shape 0), or its parts.
            terms.append(Term(parent, scope))
            for variant in (shape, self._rows.features[feature].mirror[shape], 0):
                terms.append(Term(tuple(sorted((*parent, (feature, variant)))), scope))
                terms.append(Term(((feature, variant),), scope))
        return list(dict.fromkeys(terms))

    def _scan(self, parents: Sequence[Basis]) -> tuple[np.ndarray, np.ndarray]:
        """The best shape and its squared z-score, each by feature, scope and parent."""
        rows, covers = self._rows, scopes(self._rows.n_arms).astype(np.float32)
        best, scores = [], []
        for feature, by_arm in zip(rows.features, self._glm.histograms(parents), strict=True):
            by_scope = covers @ by_arm.reshape(feature.column.n_codes, rows.n_arms, -1)
            pulls, masses = (half.reshape(len(half), -1) for half in np.split(by_scope, 2, axis=2))
            score = feature.squared_z(pulls, masses, self._glm.unseen)
            score = score.reshape(-1, len(covers), len(parents))
            best.append(score.argmax(axis=0))
            scores.append(score.max(axis=0))
        return np.array(best), np.array(scores)
