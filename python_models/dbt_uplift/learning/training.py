"""From a past campaign to a model, its held-out rivals and the nuisance models that judge them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dbt_uplift.learning import nuisance
from dbt_uplift.learning.data import Campaign, Target
from dbt_uplift.learning.fitted import CrossFit, Model, PropensityModel, Training
from dbt_uplift.learning.formula import Formula
from dbt_uplift.learning.learners import LEARNERS, auto
from dbt_uplift.learning.rows import thin
from dbt_uplift.learning.sharing import in_parallel
from dbt_uplift.learning.streaming.refine import judges, refine
from dbt_uplift.learning.study import Study

PILOT_ROWS = 50_000
FINAL_ROWS = 250_000


@threadpool_limits.wrap(limits=1)  # so that scores do not depend on the number of cores
def train(
    campaign: Campaign,
    propensity_model: PropensityModel,
    learner: str,
    baselines: list[str],
    log: Callable[[str], None],
    outer_fold: np.ndarray | None = None,
    periods: tuple[tuple[float, float], ...] = (),
    history: Iterable[Campaign] | None = None,
) -> Training:
    """Given each row's `outer_fold`, the whole recipe is repeated without each fold in turn.

    Fold 0 must be the test rows. The nuisances then take a row's outer fold as its bucket. If the
    campaign is a sample, `history` gives all the rows, in chunks and in random order.
    """
    left_out = [campaign.is_test]
    if outer_fold is not None:
        left_out += [outer_fold == fold for fold in range(1, outer_fold.max() + 1)]
    pilots = [
        Study(_thin(campaign.take(~rows), PILOT_ROWS), propensity_model.formula)
        for rows in left_out
    ]
    if learner != "auto":
        history = None
    if history is not None:
        campaign = campaign.take(~judges(campaign))
    pilot, final = pilots[0], Study(_thin(campaign, FINAL_ROWS), propensity_model.formula, pilots)
    names = list(dict.fromkeys([learner, *baselines]))
    log(f"Fitting {', '.join(names)} on {len(pilot.rows):,} training rows")
    targets = final.targets

    def fit(study: Study, name: str) -> Model:
        effects = {target: LEARNERS[name](study, target) for target in targets}
        log(f"{'Refitted' if study is final else 'Fitted'} {name} on {len(study.rows):,} rows")
        return Model(_formulas(study, effects), periods)

    def fit_final() -> tuple[Model, dict[Target, dict[str, float]]]:
        if history is None:
            blended = targets if "auto" in names else []
            return fit(final, learner), {target: auto.weights(final, target) for target in blended}
        log("Learning from the whole history")
        refined = refine(final, history)
        model = Model(_formulas(final, {t: refined[t].formula for t in targets}), periods)
        return model, {target: refined[target].weights for target in targets}

    if history is not None:  # the longest job needs these, and the rest can run beside it
        in_parallel(lambda fit: fit(final, "outcome"), [auto.weights, nuisance.expected])
    # The refit comes to need these nuisances. Asked for now, they need not wait for the blend.
    jobs: list[Callable[[], Any]] = [fit_final, partial(_nuisances, final)]
    jobs += [partial(fit, study, name) for name in names for study in pilots]
    (model, blends), _, *fits = in_parallel(lambda job: job(), jobs)
    heldout = tuple(
        dict(zip(names, fits[fold :: len(pilots)], strict=True)) for fold in range(len(pilots))
    )
    unseen = pilot.folds if outer_fold is None else pilots
    cross_fit = CrossFit(tuple(in_parallel(_nuisances, unseen)), _nuisances(pilot))
    weights = tuple(
        (target, offer, candidate, weight)
        for target, blend in blends.items()
        for offer in pilot.offers
        for candidate, weight in blend.items()
    )
    return Training(model, heldout, cross_fit, weights)


def _thin(campaign: Campaign, limit: int) -> Campaign:
    return thin(campaign, 2 * campaign.arm + (campaign.outcome != 0), limit)


def _nuisances(study: Study) -> tuple[Formula, ...]:
    money = () if study.campaign.revenue is None else nuisance.expected_money(study)
    return nuisance.expected_outcome(study), *money


def _formulas(study: Study, effects: dict[Target, Formula]) -> dict[str, Formula]:
    formulas = {
        "uplift": effects["outcome"],
        "baseline": nuisance.expected_outcome(study).control,
        "propensity": study.propensity,
    }
    if study.campaign.revenue is not None:
        formulas["profit_uplift"] = effects["profit"]
        _, cost = nuisance.expected_money(study)
        formulas["expected_cost"] = cost.offers
        if study.campaign.is_conversion:
            formulas["ipc"] = formulas["profit_uplift"] / nuisance.conversion_chance(study)
    return formulas
