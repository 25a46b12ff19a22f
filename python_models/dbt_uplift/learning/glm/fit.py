"""Fit the GLM: a line for each feature, curves and pairs for those that matter, then a search."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from dbt_uplift.learning.formula import Formula
from dbt_uplift.learning.glm.model import FOUND, Glm, Group
from dbt_uplift.learning.glm.search import Search
from dbt_uplift.learning.glm.terms import (
    ANY_OFFER,
    CONTROL,
    EVERY_ARM,
    FIRST_OFFER,
    Factor,
    Term,
    scopes,
)
from dbt_uplift.learning.links import Link
from dbt_uplift.learning.rows import Rows

MAX_LINES = 600  # terms
MAX_CURVES = 360  # terms
MAX_LEVELS = 800  # terms
MAX_CURVED = 12  # features
MAX_PAIRED = 6  # features
MIN_LEVELS_Z = 1.5  # lenient, as shrinkage has the last word
SEARCHES = 4


def fit_glm(rows: Rows, response: np.ndarray, link: Link) -> tuple[Formula, np.ndarray]:
    """The margin as a formula, and its value on each row."""
    by_arm = np.argsort(rows.arm.astype(np.uint8), kind="stable")
    weight = (rows.weight / rows.weight.mean()).astype(np.float32)
    glm = Glm(replace(rows, weight=weight).take(by_arm), response[by_arm], link)
    if rows.features:
        grow(glm)
    formula, sorted_margin = glm.finish()
    margin = np.empty(len(rows))
    margin[by_arm] = sorted_margin
    return formula, margin


def grow(glm: Glm) -> None:
    rows, search = glm.rows, Search(glm)
    glm.add(_standard_terms(rows, range(len(rows.features)), {"line"}, MAX_LINES))
    glm.improve(steps=3, sweeps=4)

    lines = _lines_that_matter(glm)
    curved = _worth_curving(rows, lines, search.promise())
    glm.add(_standard_terms(rows, curved, {"curve", "bend", "step"}, MAX_CURVES))
    glm.add(_levels(glm))
    glm.add(_pairs(rows, lines[:MAX_PAIRED]))
    glm.improve(steps=2, sweeps=7)

    for _ in range(SEARCHES):
        if not (found := search.find()):
            break
        glm.add(dict.fromkeys(found, FOUND))
        glm.improve(steps=1, sweeps=6)
    glm.improve(steps=1, sweeps=4)


def _lines_that_matter(glm: Glm) -> list[Factor]:
    factors = dict.fromkeys(factor for basis in glm.bases_that_matter() for factor in basis)
    return [(f, shape) for f, shape in factors if glm.rows.features[f].kinds[shape] == "line"]


def _worth_curving(rows: Rows, lines: list[Factor], promise: np.ndarray) -> list[int]:
    """Features whose line matters, or that promise to explain what the lines left."""
    merit = promise / (4 + np.log(len(rows.features)))  # above 1, it is worth a try
    for rank, (feature, _) in enumerate(lines):
        merit[feature] += 1 + 4 / (1 + rank)
    ranked = np.argsort(-merit, kind="stable")[: np.sum(merit > 1)].tolist()
    return [feature for feature in ranked if "step" in rows.features[feature].kinds][:MAX_CURVED]


def _standard_terms(
    rows: Rows, features: Iterable[int], kinds: set[str], limit: int
) -> dict[Term, Group]:
    groups = {}
    for position in features:
        feature = rows.features[position]
        for shape in feature.standard:
            kind = feature.kinds[shape]
            for scope in range(len(scopes(rows.n_arms))):
                if kind in kinds and (scope != CONTROL or kind == "line"):
                    term = Term(((position, shape),), scope)
                    groups[term] = Group(kind, min(scope, FIRST_OFFER))
    # Of too many terms, those of single arms are left to the search.
    ranked = sorted(groups, key=lambda term: (term.scope > ANY_OFFER, term.basis[0][1]))
    return {term: groups[term] for term in ranked[:limit]}


def _levels(glm: Glm) -> dict[Term, Group]:
    """A term for each level of the large categories whose levels differ, in rate or in effect."""
    rows, merit = glm.rows, {}
    for position, feature in enumerate(rows.features):
        if not feature.is_categorical:
            continue
        cell = 2 * rows.codes[position].astype(np.intp) + (rows.arm > 0)
        pull, mass = (
            np.bincount(cell, slope, 2 * feature.column.n_codes).reshape(-1, 2)
            for slope in (glm.pull, glm.curvature)
        )
        level_mass = mass.sum(axis=1) + 1e-9
        gap = (pull[:, 1] * mass[:, 0] - pull[:, 0] * mass[:, 1]) / level_mass
        in_effect = _overdispersion(gap, mass.prod(axis=1) / level_mass)
        in_rate = max(_overdispersion(pull.sum(axis=1), level_mass), in_effect)
        for shape, scope in product(feature.standard, range(len(scopes(rows.n_arms)))):
            z = in_rate if scope == EVERY_ARM else in_effect
            if z > MIN_LEVELS_Z and scope != CONTROL:
                merit[Term(((position, shape),), scope)] = z * feature.shapes[shape] @ level_mass
    ranked = sorted(merit, key=lambda term: (term.scope > ANY_OFFER, -merit[term]))
    return {t: Group(t.basis[0][0], min(t.scope, FIRST_OFFER)) for t in ranked[:MAX_LEVELS]}


def _overdispersion(scores: np.ndarray, variances: np.ndarray) -> float:
    """The z-score of the test for a random effect."""
    return (scores @ scores - variances.sum()) / (np.sqrt(2 * variances @ variances) or 1)


def _pairs(rows: Rows, lines: list[Factor]) -> dict[Term, Group]:
    return {
        Term((first, second), scope): Group("pair", scope)
        for first, second in combinations(sorted(lines), 2)
        for scope in range(min(len(scopes(rows.n_arms)), FIRST_OFFER))
        if first[0] != second[0]
    }
