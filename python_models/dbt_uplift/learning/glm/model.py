"""A GLM in the course of being fitted: terms are added, and Newton steps refine it."""

from collections.abc import Hashable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from dbt_uplift.learning.formula import Formula
from dbt_uplift.learning.glm import shrinkage
from dbt_uplift.learning.glm.terms import (
    ANY_OFFER,
    CONTROL,
    EVERY_ARM,
    FIRST_OFFER,
    Basis,
    Cells,
    Design,
    Term,
    expand,
    scopes,
    to_formula,
)
from dbt_uplift.learning.links import IDENTITY, LOG, LOGIT, Link
from dbt_uplift.learning.rows import Rows

MAX_STEPS = 8
SETTLED = 50.0  # the squared length of a step, in standard errors
UNSEEN_ROWS = 10
NEGLIGIBLE = 0.01  # degrees of freedom
# The least variance of the noise. Where the features decide a response, all that is left is the
# error of binning. It must not pass for an effect, least of all one that multiplies large amounts.
MIN_NOISE, MIN_LOG_NOISE = 1e-4, 0.02


class Group(NamedTuple):
    """Terms that share a prior."""

    family: Hashable
    scope: int = EVERY_ARM

    @property
    def doubt(self) -> float:
        """A lean towards few of the terms mattering; towards many, if negative."""
        if self.scope == CONTROL:
            return 1.5
        return -0.5 if self.family == "line" else 0.3


INTERCEPTS, FOUND = Group("intercepts"), Group("found")


def _intercepts(n_arms: int, link: Link) -> dict[Term, Group]:
    # An offer is expected to move rates, but has to show that it moves amounts of money.
    free = (EVERY_ARM,) if link is LOG else (EVERY_ARM, ANY_OFFER)
    return {
        Term((), scope): INTERCEPTS if scope in free else Group("offers", min(scope, FIRST_OFFER))
        for scope in range(len(scopes(n_arms)))
        if scope != CONTROL
    }


class Glm:
    """A fit on rows sorted by arm.

    `pull` and `curvature` are each row's slopes of the log-likelihood at the current `margin`.
    `variances` are those of the terms' priors: the inverses of their ridge penalties.
    Each row stands for `copies` of itself.
    """

    def __init__(self, rows: Rows, response: np.ndarray, link: Link, copies: float = 1) -> None:
        self.rows, self._response, self._link, self.copies = rows, response, link, copies
        self.cells = Cells(rows)
        self.design = Design(rows, [])
        self._groups: list[Group] = []
        self._gram: np.ndarray = np.zeros((0, 0))
        self.variances: np.ndarray = np.zeros(0)
        self.coefficients: np.ndarray = np.zeros(0)
        self.freedom: np.ndarray = np.zeros(0)
        self.add(_intercepts(rows.n_arms, link))
        self.coefficients[EVERY_ARM] = link.start(response, rows.weight)
        self._move_to(self.coefficients, self.design.margin(self.coefficients))
        self.improve(steps=2, sweeps=1)

    def add(self, groups: dict[Term, Group]) -> None:
        known = set(self.design.terms)
        new = [term for term in groups if term not in known]
        self.design.extend(new)
        self._groups += [groups[term] for term in new]
        first_guess = [1.0 if groups[term] in (INTERCEPTS, FOUND) else 0.01 for term in new]
        self.variances = np.r_[self.variances, first_guess]
        self.coefficients = np.r_[self.coefficients, np.zeros(len(new))]

    def improve(self, steps: int, sweeps: int) -> None:
        """Take Newton steps, each with new penalties: at least `steps`, and until they settle."""
        numbers = {INTERCEPTS: shrinkage.FLAT, FOUND: shrinkage.FOUND}
        group = np.array([numbers.setdefault(g, len(numbers)) for g in self._groups])
        doubt = np.array([g.doubt for g in numbers])
        for step in range(1, MAX_STEPS + 1):
            gram, moment = self.quadratic()
            self.variances = shrinkage.learn(gram, moment, self.variances, group, doubt, sweeps)
            posterior = shrinkage.solve(gram, moment, self.variances)
            self.freedom = posterior.freedom
            change = posterior.coefficients - self.coefficients
            self._step_towards(posterior.coefficients)
            if step >= steps and change @ gram @ change < SETTLED:
                break

    def bases_that_matter(self) -> list[Basis]:
        """Those of the terms that were not shrunk by half, the clearest first."""
        clearest = np.argsort(-self.freedom, kind="stable")
        return [self.design.terms[i].basis for i in clearest if self.freedom[i] > 0.5]

    def quadratic(self) -> tuple[np.ndarray, np.ndarray]:
        """The normal equations that approximate the log-likelihood here."""
        known = len(self._gram)
        if known < len(self.design.terms):  # only the new terms need a pass over the rows
            new = Design(self.rows, self.design.terms[known:]) if known else self.design
            border = self.design.gram(self.curvature, new)
            self._gram = np.hstack([np.vstack([self._gram, border[:known].T]), border])
        # Definite despite rounding.
        gram = self._gram + np.diag(1e-5 * self._gram.diagonal() + self.unseen)
        return gram, self.sums(self.design) + gram @ self.coefficients

    @property
    def unseen(self) -> float:
        """The curvature that a term may have, in rows that these stand for but do not resemble."""
        return UNSEEN_ROWS * float(self.curvature.mean()) * (1 - 1 / self.copies)

    def sums(self, design: Design) -> np.ndarray:
        """The slope of the log-likelihood along each term."""
        return design.sums(self.pull)

    def histograms(self, parents: Sequence[Basis]) -> list[np.ndarray]:
        """For each feature, by code and arm: each parent's slope, then each one's curvature."""
        values = expand(self.rows, parents)
        slopes = np.vstack([values * self.pull, values**2 * self.curvature])
        return self.cells.split(self.cells.sums(slopes))

    def finish(self) -> tuple[Formula, np.ndarray]:
        """One last step, without the terms that shrank away. The margin, and its values."""
        kept = self.freedom > NEGLIGIBLE
        self.design = Design(self.rows, list(compress(self.design.terms, kept)))
        self.variances, self.coefficients = self.variances[kept], self.coefficients[kept]
        self._move_to(self.coefficients, self.design.margin(self.coefficients))
        self._step_towards(shrinkage.solve(*self.quadratic(), self.variances).coefficients)
        return to_formula(self.rows, self.design.terms, self.coefficients), self.margin

    def _step_towards(self, coefficients: np.ndarray) -> None:
        """A whole Newton step can overshoot where outcomes are rare."""

        def objective(coefficients: np.ndarray, margin: np.ndarray) -> float:
            loss = (self._weight * self._link.loss(self._response, margin)).sum(dtype=np.float64)
            return loss + (coefficients**2 / self.variances).sum() / 2

        margin = self.design.margin(coefficients)
        if self._link is not IDENTITY:
            before = objective(self.coefficients, self.margin)
            for _ in range(10):
                if objective(coefficients, margin) <= before + 1:
                    break
                coefficients = (coefficients + self.coefficients) / 2
                margin = (margin + self.margin) / 2
        self._move_to(coefficients, margin)

    def _move_to(self, coefficients: np.ndarray, margin: np.ndarray) -> None:
        self.coefficients, self.margin = coefficients, margin
        pull, curvature = self._link.slopes(self._response, margin)
        self._weight = self._calibrated_weight(pull, curvature) * self.copies
        self.pull, self.curvature = pull * self._weight, curvature * self._weight
        self._gram = np.zeros((0, 0))

    def _calibrated_weight(self, pull: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        """Scale each arm's weights so that the information they claim matches the noise."""
        weight, arms = self.rows.weight, self.design.arms
        if self._link is not LOGIT:
            noise = pull**2 / max(1 - self.freedom.sum() / len(pull), 0.1)
            noise += max((MIN_LOG_NOISE if self._link is LOG else MIN_NOISE) - noise.mean(), 0)
        else:
            noise = pull**2 + 1e-3 * curvature if np.ptp(weight) else curvature
        claimed = np.array([weight[arm] @ curvature[arm] for arm in arms]) + 1e-30
        actual = np.array([weight[arm] ** 2 @ noise[arm] for arm in arms]) + 1e-30
        borrowed = 30 / len(pull)  # a small arm leans on the others
        scale = (claimed + borrowed * claimed.sum()) / (actual + borrowed * actual.sum())
        return weight * np.repeat(scale.astype(np.float32), [a.stop - a.start for a in arms])
