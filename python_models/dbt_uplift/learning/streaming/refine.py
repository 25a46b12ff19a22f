"""`auto` on a large history: the sample's blend, weighed against two models of all the rows."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from dbt_uplift.learning import nuisance
from dbt_uplift.learning.blending import agreed, blend
from dbt_uplift.learning.data import Campaign, Sample, Target
from dbt_uplift.learning.formula import Formula, predict, weighted_sum
from dbt_uplift.learning.learners import auto, r
from dbt_uplift.learning.sharing import in_parallel
from dbt_uplift.learning.streaming.effects import Effects
from dbt_uplift.learning.study import Study

MAX_JUDGE_ROWS, MAX_JUDGE_CELLS = 500_000, 15_000_000
PRIORS = {"sample": 1.0, "streamed_glm": 1.0, "network": 0.7, "two_part": 2.0}


class Refined(NamedTuple):
    formula: Formula
    weights: dict[str, float]  # by candidate, with the sample's spelled out


def judges(rows: Sample) -> np.ndarray:
    """The rows that may weigh the candidates. The study must leave them out."""
    return rows.bucket % 10 == 1


def refine(study: Study, history: Iterable[Campaign]) -> dict[Target, Refined]:
    """The history comes in chunks, in random order."""
    judging: list[Campaign] = []
    room = min(MAX_JUDGE_ROWS, MAX_JUDGE_CELLS // (1 + study.campaign.features.shape[1]))
    of_sample: list[Callable[[], Any]] = [partial(auto.fit, study, t) for t in study.targets]
    with TemporaryDirectory() as folder:
        effects = Effects(study, Path(folder))
        for chunk in history:
            is_judge = judges(chunk) & (room > 0)
            room -= is_judge.sum()
            if is_judge.any():
                judging.append(chunk.take(is_judge))
            effects.add(chunk.take(~is_judge))
        streamed, *_ = in_parallel(lambda job: job(), [effects.fit, *of_sample])
    candidates = {"sample": auto.fit(study, "outcome"), **streamed}

    refined: dict[Target, Refined] = {"outcome": _weigh(study, "outcome", candidates, judging)}
    if study.campaign.revenue is not None:
        candidates = {
            "sample": auto.fit(study, "profit"),
            "two_part": auto.two_part(study, refined["outcome"].formula),
        }
        refined["profit"] = _weigh(study, "profit", candidates, judging)
    return refined


def _weigh(
    study: Study, target: Target, candidates: dict[str, Formula], judging: list[Campaign]
) -> Refined:
    formulas, losses = [nuisance.expected(study, target), *candidates.values()], []
    for rows in judging:
        expected, *uplifts = predict(formulas, rows.features, rows.period)
        losses.append(r.loss_terms(rows, r.residuals_given(rows, target, expected), uplifts))
    weights = {"sample": 1.0}
    if losses:
        effect, weight, *predictions = np.concatenate(losses, axis=1)
        by_name = dict(zip(candidates, predictions, strict=True))
        weights = agreed([blend(PRIORS, by_name, effect, weight)])
    formula = weighted_sum((candidates[name], weight) for name, weight in weights.items())
    if of_sample := weights.pop("sample", 0):
        for name, weight in auto.weights(study, target).items():
            weights[name] = weights.get(name, 0) + of_sample * weight
    return Refined(formula, weights)
