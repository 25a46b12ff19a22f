"""A blend of candidates, weighed by their out-of-fold R-loss (Nie and Wager, 2021)."""

import numpy as np

from dbt_uplift.learning import nuisance
from dbt_uplift.learning.blending import Candidate, blend, combine
from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Constant, Formula, stack
from dbt_uplift.learning.learners import ipc, r
from dbt_uplift.learning.sharing import shared
from dbt_uplift.learning.study import Study

MIN_HETEROGENEITY_Z = 1.645
ODDS_OF_NO_EFFECT = 4.0  # when the estimate is exactly zero


@shared
def fit(study: Study, target: Target) -> Formula:
    return combine(study, _candidates(study, target), weights(study.pilot, target))


def _candidates(study: Study, target: Target) -> dict[str, Candidate]:
    direct = {
        "constant": Candidate(lambda s: _constant(s, target), 0.3),
        "r_glm": Candidate(lambda s: stack(m.glm for m in r.regressions(s, target)), 0.3),
        "r_trees": Candidate(lambda s: r.fit(s, target), 0.15),
    }
    if target == "outcome":
        return direct | {name: _uplift(m) for name, m in nuisance.outcome_models(study).items()}
    if study.campaign.ipc_targets is not None:
        direct["ipc"] = Candidate(lambda s: ipc.fit(s, target), 0.3)
    return direct | {"two_part": Candidate(_two_part, 2.0)}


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


def _two_part(study: Study) -> Formula:
    """The outcome in each arm, with the blend's uplift, times what a unit of it earns there."""
    baseline = nuisance.expected_outcome(study).control
    outcome = stack([baseline, baseline + fit(study, "outcome")])
    revenue, cost = nuisance.money(study, outcome)
    return (revenue - cost).uplift


@shared
def weights(pilot: Study, target: Target) -> dict[str, float]:
    """One set of weights for all offers, since each alone has too few rows to choose well."""
    candidates, by_offer = _candidates(pilot, target), r.residuals(pilot, target)
    effect = np.concatenate([part.effect for part in by_offer])
    weight = np.concatenate(
        [part.weight * part.precision * pilot.rows.weight[part.chosen] for part in by_offer]
    )
    uplifts = pilot.out_of_fold(lambda fold: [c.fit(fold) for c in candidates.values()])
    predictions = {
        name: np.concatenate([uplift[part.chosen, i] for i, part in enumerate(by_offer)])
        for name, uplift in zip(candidates, uplifts, strict=True)
    }
    chosen = blend(candidates, predictions, effect, weight)
    if target == "profit":  # it varies with order values and costs, even where uplift does not
        return chosen

    fold = pilot.rows.bucket % len(pilot.folds)
    fits = np.concatenate(
        [fold[part.chosen] * len(by_offer) + i for i, part in enumerate(by_offer)]
    )
    blended = np.array([predictions[name] * share for name, share in chosen.items()]).sum(axis=0)
    return chosen if _ranks_effects(blended, effect, weight, fits) else {"constant": 1.0}


def _ranks_effects(
    prediction: np.ndarray, effect: np.ndarray, weight: np.ndarray, fits: np.ndarray
) -> bool:
    """Whether effects rise with the predictions, among rows that the same fit predicted."""

    def centred(values: np.ndarray) -> np.ndarray:
        means = np.bincount(fits, weight * values) / np.bincount(fits, weight).clip(1e-30)
        return values - means[fits]

    if np.abs(centred(prediction)).sum() <= 1e-9 * np.abs(prediction).sum():
        return False
    agreement = weight * centred(prediction) * centred(effect)
    return bool(agreement.sum() > MIN_HETEROGENEITY_Z * np.sqrt(agreement @ agreement))
