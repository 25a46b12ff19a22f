"""A blend of candidates, weighed by their out-of-fold R-loss (Nie and Wager, 2021)."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from dbt_uplift.learning import nuisance
from dbt_uplift.learning.blending import Candidate, agreed, blend, combine, priors
from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Constant, Formula, stack
from dbt_uplift.learning.learners import ipc, r
from dbt_uplift.learning.sharing import shared
from dbt_uplift.learning.study import Study

ODDS_OF_NO_EFFECT = 4.0  # when the estimate is exactly zero
HALF_TRUSTED_Z, TRUST_PER_Z = 1.3, 3.0


class Choice(NamedTuple):
    weights: dict[str, float]
    ranking_z: float  # how clearly observed effects rise with the blend's predictions


@shared
def fit(study: Study, target: Target) -> Formula:
    return combine(study, _candidates(study, target), weights(study, target))


def weights(study: Study, target: Target) -> dict[str, float]:
    """Without evidence that uplift varies, it shrinks towards a constant, but keeps its ranking."""
    choices = [_choice(pilot, target) for pilot in study.pilots]
    chosen = agreed([choice.weights for choice in choices])
    if target == "profit":  # it varies with order values and costs, even where uplift does not
        return chosen
    z = np.mean([choice.ranking_z for choice in choices]).clip(0)
    trust = float(expit(TRUST_PER_Z * (z - HALF_TRUSTED_Z)))
    shrunk = {name: trust * weight for name, weight in chosen.items()}
    return shrunk | {"constant": shrunk.get("constant", 0) + 1 - trust} if trust < 0.995 else chosen


def _candidates(study: Study, target: Target) -> dict[str, Candidate]:
    direct = {
        "constant": Candidate(lambda s: _constant(s, target), 0.3),
        "r_glm": Candidate(lambda s: r.glm(s, target), 0.4),
    }
    if target == "outcome":
        return direct | {name: _uplift(m) for name, m in nuisance.outcome_models(study).items()}
    direct["r_trees"] = Candidate(lambda s: r.fit(s, target), 0.15)
    if study.campaign.ipc_targets is not None:
        direct["ipc"] = Candidate(lambda s: ipc.fit(s, target), 0.3)
    return direct | {"two_part": Candidate(lambda s: two_part(s, fit(s, "outcome")), 2.0)}


def _constant(study: Study, target: Target) -> Formula:
    """Each offer's average effect, times the chance that it has any."""
    effects = []
    for part in r.residuals(study, target):
        weight = part.weight * study.rows.weight[part.chosen]
        weight /= weight.sum() or 1
        mean = weight @ part.effect
        variance = weight**2 @ (part.effect - mean) ** 2
        odds_of_none = ODDS_OF_NO_EFFECT * np.exp(-(mean**2) / variance / 2) if variance else 0
        effects.append(float(mean / (1 + odds_of_none)))
    return Constant(tuple(effects))


def _uplift(model: Candidate) -> Candidate:
    return Candidate(lambda study: model.fit(study).uplift, model.prior)


def two_part(study: Study, uplift: Formula) -> Formula:
    """The outcome in each arm, with an uplift, times what a unit of it earns there."""
    baseline = nuisance.expected_outcome(study).control
    outcome = stack([baseline, baseline + uplift])
    revenue, cost = nuisance.money(study, outcome)
    return (revenue - cost).uplift


@shared
def _choice(pilot: Study, target: Target) -> Choice:
    """One set of weights for all offers, since each alone has too few rows to choose well."""
    candidates, by_offer = _candidates(pilot, target), r.residuals(pilot, target)
    uplifts = pilot.out_of_fold(lambda fold: [c.fit(fold) for c in candidates.values()])
    effect, weight, *predictions = r.loss_terms(pilot.campaign, by_offer, uplifts)
    by_name = dict(zip(candidates, predictions, strict=True))
    chosen = blend(priors(candidates), by_name, effect, weight)

    fold = pilot.rows.bucket % len(pilot.folds)
    fits = np.concatenate(
        [fold[part.chosen] * len(by_offer) + i for i, part in enumerate(by_offer)]
    )
    blended = np.average(predictions, axis=0, weights=list(chosen.values()))
    return Choice(chosen, _ranking_z(blended, effect, weight, fits))


def _ranking_z(
    prediction: np.ndarray, effect: np.ndarray, weight: np.ndarray, fits: np.ndarray
) -> float:
    """Only rows that the same fit predicted are compared."""

    def centred(values: np.ndarray) -> np.ndarray:
        means = np.bincount(fits, weight * values) / np.bincount(fits, weight).clip(1e-30)
        return values - means[fits]

    if np.abs(centred(prediction)).sum() <= 1e-9 * np.abs(prediction).sum():
        return 0
    agreement = weight * centred(prediction) * centred(effect)
    return float(agreement.sum() / (np.sqrt(agreement @ agreement) or 1))
