"""From a past campaign to a model, its held-out rivals and the nuisance models that judge them."""

from collections.abc import Callable

from threadpoolctl import threadpool_limits

from dbt_uplift.learning import nuisance
from dbt_uplift.learning.data import Campaign, Target
from dbt_uplift.learning.fitted import CrossFit, Model, PropensityModel, Training
from dbt_uplift.learning.formula import Formula
from dbt_uplift.learning.learners import LEARNERS, auto
from dbt_uplift.learning.rows import thin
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
    log(f"Cross-fitting outcome models on {len(pilot.rows):,} training rows")
    cross_fit = CrossFit(tuple(map(_nuisances, pilot.folds)), _nuisances(pilot))

    heldout = {}
    for name in dict.fromkeys([learner, *baselines]):
        log(f"Fitting the {name} learner")
        heldout[name] = _model(pilot, name)

    final = pilot.on(_thin(campaign, FINAL_ROWS))
    log(f"Refitting the {learner} learner on {len(final.rows):,} rows")
    weights = _auto_weights(pilot) if "auto" in heldout else ()
    return Training(_model(final, learner), heldout, cross_fit, weights)


def _thin(campaign: Campaign, limit: int) -> Campaign:
    return thin(campaign, 2 * campaign.arm + (campaign.outcome != 0), limit)


def _nuisances(study: Study) -> tuple[Formula, ...]:
    outcome = nuisance.expected_outcome(study)
    if study.campaign.revenue is None:
        return (outcome,)
    return outcome, *nuisance.expected_money(study)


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
