"""Fit the GLM: a line for each feature, then curves for those that matter, then a search."""

from collections.abc import Hashable, Iterable

import numpy as np

from dbt_uplift.learning.formula import Formula
from dbt_uplift.learning.glm.search import Search
from dbt_uplift.learning.glm.shrinkage import FLAT, FLAT_VARIANCE, FOUND, shrink
from dbt_uplift.learning.glm.terms import (
    ANY_OFFER,
    EVERY_ARM,
    FIRST_OFFER,
    Design,
    Term,
    scopes,
    to_formula,
)
from dbt_uplift.learning.links import IDENTITY, LOGIT, Link
from dbt_uplift.learning.rows import Rows

MAX_FEATURES = 100  # beyond this, a feature must show some promise alone to get a line
MAX_CURVED = 12
MAX_TERMS = 600
SEARCHES = 4
NEGLIGIBLE = 0.01  # degrees of freedom


def fit_glm(rows: Rows, response: np.ndarray, link: Link) -> tuple[Formula, np.ndarray]:
    """The margin as a formula, and its value on each row."""
    order = np.argsort(rows.arm, kind="stable")
    rows = rows.take(order)
    glm = _Glm(rows, response[order], link)
    if rows.features:
        search = Search(rows)
        glm.add(_standard_terms(rows, _screen(glm, search), {"linear", "level"}))
        glm.improve(steps=3, sweeps=4)
        glm.add(_standard_terms(rows, _curved(glm, search), {"curve", "bend", "step"}))
        glm.improve(steps=2, sweeps=6)
        for _ in range(SEARCHES):
            found = search.find(glm.design, glm.posterior, *glm.slopes())
            if not found:
                break
            glm.add(dict.fromkeys(found, FOUND))
            glm.improve(steps=1, sweeps=6)
        glm.improve(steps=1, sweeps=4)
    margin = np.empty(len(rows))
    margin[order] = glm.margin
    return to_formula(rows, glm.design.terms, glm.coefficients), margin


class _Glm:
    """A fit in progress."""

    def __init__(self, rows: Rows, response: np.ndarray, link: Link) -> None:
        self.rows, self._response, self._link = rows, response, link
        intercepts = [Term((), scope) for scope in range(len(scopes(rows.n_arms)))]
        self._groups: dict[Term, Hashable] = {
            term: FLAT if term.scope < FIRST_OFFER else "offer" for term in intercepts
        }
        self.design = Design(rows, intercepts)
        self._variances = np.full(len(intercepts), FLAT_VARIANCE)
        self.coefficients = np.zeros(len(intercepts))
        self.coefficients[EVERY_ARM] = link.start(response, rows.weight)
        self.margin = self.design.margin(self.coefficients)
        self._freedom = 0.0
        self.improve(steps=2, sweeps=1)

    def add(self, groups: dict[Term, Hashable]) -> None:
        new = [term for term in groups if term not in self._groups]
        self._groups |= {term: groups[term] for term in new}
        self.design = Design(self.rows, list(self._groups))
        variances = [1.0 if groups[term] == FOUND else 0.01 for term in new]
        self._variances = np.r_[self._variances, variances]
        self.coefficients = np.r_[self.coefficients, np.zeros(len(new))]

    def slopes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's pull on the margin and its curvature, as of a true log-likelihood."""
        pull, curvature = self._link.slopes(self._response, self.margin)
        weight = self._calibrated_weight(pull, curvature)
        return pull * weight, curvature * weight

    def improve(self, steps: int, sweeps: int) -> None:
        """Newton steps, each with new penalties."""
        numbers: dict[Hashable, int] = {FLAT: FLAT, FOUND: FOUND}
        group = np.array([numbers.setdefault(g, len(numbers)) for g in self._groups.values()])
        for _ in range(steps):
            pull, curvature = self._link.slopes(self._response, self.margin)
            weight = self._calibrated_weight(pull, curvature)
            gram = self.design.gram(curvature * weight)
            gram.flat[:: len(gram) + 1] *= 1 + 1e-5  # rounding must not make it indefinite
            moment = self.design.sums(pull * weight) + gram @ self.coefficients
            self.posterior = shrink(gram, moment, self._variances, group, sweeps)
            self._variances = self.posterior.variances
            self._freedom = self.posterior.freedom.sum()
            self._step_towards(self.posterior.coefficients, weight)

    def _calibrated_weight(self, pull: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        """Scale each arm's weights so that the information they claim matches the noise."""
        rows = self.rows
        noise = curvature if self._link is LOGIT and np.ptp(rows.weight) == 0 else pull**2
        claimed = np.bincount(rows.arm, rows.weight * curvature, rows.n_arms)
        actual = np.bincount(rows.arm, rows.weight**2 * noise, rows.n_arms)
        borrowed = 30 / len(rows)  # a small arm leans on the others
        scale = (claimed + borrowed * claimed.sum()) / (actual + borrowed * actual.sum() + 1e-30)
        if self._link is not LOGIT:
            scale *= max(1 - self._freedom / len(rows), 0.1)
        return (rows.weight * scale.clip(max=1e4 / rows.weight.mean())[rows.arm]).astype(np.float32)

    def _step_towards(self, coefficients: np.ndarray, weight: np.ndarray) -> None:
        """A whole Newton step can overshoot where outcomes are rare."""

        def objective(coefficients: np.ndarray, margin: np.ndarray) -> float:
            loss = (weight * self._link.loss(self._response, margin)).sum(dtype=np.float64)
            return loss + (coefficients**2 / self._variances).sum() / 2

        margin = self.design.margin(coefficients)
        if self._link is not IDENTITY:
            before = objective(self.coefficients, self.margin)
            for _ in range(10):
                if objective(coefficients, margin) <= before + 1:
                    break
                coefficients = (coefficients + self.coefficients) / 2
                margin = (margin + self.margin) / 2
        self.coefficients, self.margin = coefficients, margin


def _promise(glm: _Glm, search: Search) -> np.ndarray:
    """Each feature's best squared z-score against the residuals."""
    return search.scan([()], *glm.slopes())[1].max(axis=(1, 2))


def _screen(glm: _Glm, search: Search) -> list[int]:
    n_features = len(glm.rows.features)
    if n_features <= MAX_FEATURES:
        return list(range(n_features))
    promise = _promise(glm, search)
    best = np.argsort(-promise, kind="stable")[:MAX_FEATURES]
    return best[promise[best] > 2 * np.log(n_features) + 2].tolist()


def _curved(glm: _Glm, search: Search) -> list[int]:
    """The features that matter so far, or that promise to."""
    promise = _promise(glm, search) / (8 + 2 * np.log(len(glm.rows.features)))
    for term, freedom in zip(glm.design.terms, glm.posterior.freedom, strict=True):
        for feature, _ in term.basis:
            promise[feature] = max(promise[feature], freedom / (1 - freedom))
    ranked = np.argsort(-promise, kind="stable")
    curved = [f for f in ranked if promise[f] > 0.8 and "step" in glm.rows.features[f].kinds]
    return [int(f) for f in curved[:MAX_CURVED]]


def _standard_terms(rows: Rows, features: Iterable[int], kinds: set[str]) -> dict[Term, Hashable]:
    """Terms and their groups. When there are too many, those of single offers go first."""
    groups: dict[Term, Hashable] = {}
    for position in features:
        feature = rows.features[position]
        for rank, shape in enumerate(feature.standard):
            if (kind := feature.kinds[shape]) in kinds:
                for scope in range(len(scopes(rows.n_arms))):
                    family = position if kind == "level" else kind
                    groups[Term(((position, shape),), scope)] = (family, min(scope, FIRST_OFFER))
    ranked = sorted(groups, key=lambda term: (max(term.scope, ANY_OFFER), term.basis[0][1]))
    return {term: groups[term] for term in ranked[:MAX_TERMS]}
