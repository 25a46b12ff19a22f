"""A blend of candidates, weighed by their out-of-fold R-loss (Nie and Wager, 2021)."""

from collections.abc import Callable

import numpy as np

from dbt_uplift.learning import nuisance
from dbt_uplift.learning.blending import blend
from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Formula, stack, weighted_sum
from dbt_uplift.learning.learners import ipc, r
from dbt_uplift.learning.study import Study, shared

Candidate = Callable[[Study], Formula]


@shared
def fit(study: Study, target: Target) -> Formula:
    candidates = _candidates(study, target)
    chosen = weights(study.pilot, target)
    return weighted_sum((candidates[name](study), weight) for name, weight in chosen.items())


@shared
def weights(pilot: Study, target: Target) -> dict[str, float]:
    candidates, residuals = _candidates(pilot, target), r.residuals(pilot, target)
    effects = pilot.out_of_fold(lambda fold: [fit(fold) for fit in candidates.values()])
    predictions = {
        name: np.concatenate([effect[part.chosen, i] for i, part in enumerate(residuals)])
        for name, effect in zip(candidates, effects, strict=True)
    }
    response = np.concatenate([part.effect for part in residuals])
    weight = np.concatenate([part.weight * pilot.rows.weight[part.chosen] for part in residuals])
    prior = {name: 2.0 if name == "two_part" else 0.3 for name in candidates}
    return blend(predictions, response, weight, prior)


def _candidates(study: Study, target: Target) -> dict[str, Candidate]:
    candidates: dict[str, Candidate] = {
        "constant": lambda study: stack(m.constant for m in r.regressions(study, target)),
        "r_glm": lambda study: stack(m.glm for m in r.regressions(study, target)),
        "r_trees": lambda study: r.fit(study, target),
    }
    if target == "outcome":
        for name, model in nuisance.outcome_models(study).items():
            candidates[name] = lambda study, model=model: model(study).uplift
    else:
        candidates["two_part"] = _two_part
        if study.campaign.ipc_targets is not None:
            candidates["ipc"] = lambda study: ipc.fit(study, target)
    return candidates


def _two_part(study: Study) -> Formula:
    """The outcome in each arm, with the blend's uplift, times what a unit of it earns there."""
    baseline = nuisance.expected_outcome(study).control
    outcome = stack([baseline, baseline + fit(study, "outcome")])
    share, amount = nuisance.cost_parts(study)
    revenue = outcome * nuisance.unit_revenue(study)
    base = outcome if study.campaign.is_conversion else nuisance.cost_base(study)
    return (revenue - revenue * share - base * amount).uplift
