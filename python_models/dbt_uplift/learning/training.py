"""From a past campaign to a model, its held-out rivals and the nuisance models that judge them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from dbt_uplift.learning import nuisance
from dbt_uplift.learning.data import Campaign, Target
from dbt_uplift.learning.fitted import CrossFit, Model, PropensityModel, Training
from dbt_uplift.learning.formula import Formula
from dbt_uplift.learning.learners import LEARNERS, auto
from dbt_uplift.learning.rows import thin
from dbt_uplift.learning.sharing import in_parallel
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
) -> Training:
    pilot = Study(_thin(campaign.take(~campaign.is_test), PILOT_ROWS), propensity_model.formula)
    final = pilot.on(_thin(campaign, FINAL_ROWS))
    names = list(dict.fromkeys([learner, *baselines]))
    log(f"Fitting {', '.join(names)} on {len(pilot.rows):,} training rows")

    def fit(study: Study, name: str) -> Model:
        model = _model(study, name)
        log(f"{'Fitted' if study is pilot else 'Refitted'} {name} on {len(study.rows):,} rows")
        return model

    # The refit comes to need these nuisances. Asked for now, they need not wait for the blend.
    jobs: list[Callable[[], Any]] = [partial(_nuisances, final), partial(fit, final, learner)]
    jobs += [partial(fit, pilot, name) for name in names]
    _, model, *heldout = in_parallel(lambda job: job(), jobs)
    cross_fit = CrossFit(tuple(in_parallel(_nuisances, pilot.folds)), _nuisances(pilot))
    weights = _auto_weights(pilot) if "auto" in names else ()
    return Training(model, dict(zip(names, heldout, strict=True)), cross_fit, weights)


def _thin(campaign: Campaign, limit: int) -> Campaign:
    return thin(campaign, 2 * campaign.arm + (campaign.outcome != 0), limit)


def _nuisances(study: Study) -> tuple[Formula, ...]:
    money = () if study.campaign.revenue is None else nuisance.expected_money(study)
    return nuisance.expected_outcome(study), *money


def _model(study: Study, learner: str) -> Model:
    fit = LEARNERS[learner]
    formulas = {
        "uplift": fit(study, "outcome"),
        "baseline": nuisance.expected_outcome(study).control,
        "propensity": study.propensity,
    }
    if study.campaign.revenue is not None:
        formulas["profit_uplift"] = fit(study, "profit")
        _, cost = nuisance.expected_money(study)
        formulas["expected_cost"] = cost.offers
        if study.campaign.is_conversion:
            formulas["ipc"] = formulas["profit_uplift"] / nuisance.conversion_chance(study)
    return Model(formulas)


def _auto_weights(pilot: Study) -> tuple[tuple[Target, int, str, float], ...]:
    targets: list[Target] = ["outcome"] if pilot.campaign.revenue is None else ["outcome", "profit"]
    return tuple(
        (target, offer, candidate, weight)
        for target in targets
        for offer in pilot.offers
        for candidate, weight in auto.weights(pilot, target).items()
    )
