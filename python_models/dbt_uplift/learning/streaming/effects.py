"""R-learners of every row: chunks become residuals on disk, which a GLM and a network then read."""

from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from dbt_uplift.learning import nuisance
from dbt_uplift.learning.data import Campaign
from dbt_uplift.learning.formula import Constant, Formula, predict, stack
from dbt_uplift.learning.learners import auto, r
from dbt_uplift.learning.rows import Rows
from dbt_uplift.learning.screening import screen
from dbt_uplift.learning.sharing import in_parallel
from dbt_uplift.learning.streaming import glm, network
from dbt_uplift.learning.streaming.spool import Spool
from dbt_uplift.learning.study import Study

MAX_SHARE = 0.9  # so that no scale is near 0
MIN_ROWS = 10_000  # of an offer and the control. With fewer, the sample holds what there is to know
MIN_NETWORK_ROWS = 40_000  # effective ones, for the average offer


class Effects:
    def __init__(self, study: Study, folder: Path) -> None:
        self._study = study
        self._features = screen(study.rows, study.campaign.outcome).features
        self._baseline, self._scale = _baseline(study), _scale(study)
        self._spools = [Spool(folder / str(offer), self._features) for offer in study.offers]

    def add(self, rows: Campaign) -> None:
        formulas = nuisance.expected_outcome(self._study), self._baseline, self._scale
        expected, baseline, scale = predict(formulas, rows.features, rows.period)
        codes = Rows.of(rows, self._features, rows.n_arms).codes
        for spool, part in zip(
            self._spools, r.residuals_given(rows, "outcome", expected), strict=True
        ):
            size = scale[part.chosen, 0]
            weight = rows.weight[part.chosen] * part.weight * part.precision * size**2
            spool.append(
                codes.compress(part.chosen, axis=1),
                baseline[part.chosen, 0],
                part.effect / size,
                weight,
            )

    def fit(self) -> dict[str, Formula]:
        if not self._features:
            return {}
        learners: dict[str, Callable[[Spool], Formula]] = {"streamed_glm": glm.fit}
        if np.mean([spool.effective_size for spool in self._spools]) >= MIN_NETWORK_ROWS:
            learners["network"] = partial(network.fit, baseline=self._baseline)

        def fit_offer(name: str, offer: int) -> Formula:
            spool = self._spools[offer]
            if spool.size < MIN_ROWS:
                is_offer = tuple(float(other == offer) for other in range(len(self._spools)))
                return (auto.fit(self._study, "outcome") * Constant(is_offer)).apply("total")
            return spool.in_units(learners[name](spool)) * self._scale

        offers = range(len(self._spools))
        fits = iter(in_parallel(lambda job: fit_offer(*job), product(learners, offers)))
        return {name: stack([next(fits) for _ in offers]) for name in learners}


def _baseline(study: Study) -> Formula:
    """The outcome to expect with no offer, standardised."""
    control = nuisance.expected_outcome(study).control
    values, weight = study.predict(control)[:, 0], study.campaign.weight
    mean = np.average(values, weights=weight)
    spread = np.average((values - mean) ** 2, weights=weight) ** 0.5
    standard = (control - mean) * (1 / spread if spread > 1e-9 * abs(mean) else 0)
    return standard.apply("at_least", -3).apply("at_most", 3)


def _scale(study: Study) -> Formula:
    """What effects are in proportion to: p(1 - p), as far as the pilot favours logistic models."""
    if not study.campaign.is_conversion:
        return Constant((1.0,))
    weights = auto.weights(study, "outcome")
    share = MAX_SHARE * (weights.get("glm", 0) + weights.get("boosted_glm", 0))
    chance = nuisance.conversion_chance(study)
    variance = chance * (Constant((1.0,)) - chance)
    mean = np.average(study.predict(variance)[:, 0], weights=study.campaign.weight)
    return variance * (share / (mean or 1)) + (1 - share)
