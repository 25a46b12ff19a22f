"""Models of the outcome, revenue and cost to expect in each arm."""

from collections.abc import Callable

import numpy as np

from dbt_uplift.learning.blending import blend
from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Constant, Formula, stack, weighted_sum
from dbt_uplift.learning.links import IDENTITY, LOG, LOGIT
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.rows import Rows
from dbt_uplift.learning.study import Study, shared


@shared
def regression(study: Study, target: Target) -> Regression:
    return Regression(study.rows, study.campaign.observed(target), study.link(target))


@shared
def _log_glm(study: Study) -> Formula:
    """For outcomes such as spend: the chance of any, times its amount."""
    outcome = study.campaign.outcome
    some = outcome != 0
    chance = Regression(study.rows, some.astype(np.float64), LOGIT).boosted_glm
    return chance * _amount(study.rows.take(some), outcome[some])


def outcome_models(study: Study) -> dict[str, Callable[[Study], Formula]]:
    models: dict[str, Callable[[Study], Formula]] = {
        "glm": lambda study: regression(study, "outcome").glm,
        "boosted_glm": lambda study: regression(study, "outcome").boosted_glm,
        "trees": lambda study: regression(study, "outcome").trees,
    }
    pilot = study.pilot.campaign
    if not pilot.is_conversion and (pilot.outcome.min() >= 0 or np.mean(pilot.outcome == 0) > 0.1):
        models["log_glm"] = _log_glm
    return models


@shared
def _outcome_weights(pilot: Study) -> dict[str, float]:
    models, rows = outcome_models(pilot), pilot.rows
    by_arm = pilot.out_of_fold(lambda fold: [fit(fold) for fit in models.values()])
    own_arm = [values[np.arange(len(rows)), rows.arm] for values in by_arm]
    predictions = dict(zip(models, own_arm, strict=True))
    return blend(predictions, pilot.campaign.outcome, rows.weight, dict.fromkeys(models, 0.3))


@shared
def expected_outcome(study: Study) -> Formula:
    models, weights = outcome_models(study), _outcome_weights(study.pilot)
    return weighted_sum((models[name](study), weight) for name, weight in weights.items())


@shared
def conversion_chance(study: Study) -> Formula:
    """The chance of converting under the history's own assignment."""
    return (expected_outcome(study) * study.propensity).apply("total")


@shared
def unit_revenue(study: Study) -> Formula:
    """Revenue in each arm per unit of outcome: per conversion, if that is the outcome."""
    campaign = study.campaign
    assert campaign.revenue is not None
    some = campaign.outcome != 0
    units = campaign.outcome[some]
    return _amount(study.rows.take(some).weighted(np.abs(units)), campaign.revenue[some] / units)


@shared
def expected_revenue(study: Study) -> Formula:
    return expected_outcome(study) * unit_revenue(study)


@shared
def cost_base(study: Study) -> Formula:
    """What the cost is paid on: a conversion, or any outcome other than zero."""
    if study.campaign.is_conversion:
        return expected_outcome(study)
    return Regression(study.rows, (study.campaign.outcome != 0).astype(np.float64), LOGIT).glm


@shared
def cost_parts(study: Study) -> tuple[Formula, Formula]:
    """Each arm's cost, as a share of revenue and as an amount: whichever of the two is steadier."""
    campaign, nothing = study.campaign, Constant((0.0,))
    assert campaign.revenue is not None and campaign.cost is not None
    parts: list[tuple[Formula, Formula]] = [(nothing, nothing)]
    for offer in study.offers:
        paid = (campaign.arm == offer) & (campaign.outcome != 0)
        rows, cost, revenue = study.rows.take(paid), campaign.cost[paid], campaign.revenue[paid]
        earned = revenue != 0
        if cost.any() and not cost[~earned].any() and _follows(cost[earned], revenue[earned]):
            rows = rows.take(earned).weighted(np.abs(revenue[earned]))
            parts.append((_amount(rows.pooled(), cost[earned] / revenue[earned]), nothing))
        else:
            parts.append((nothing, _amount(rows.pooled(), cost)))
    shares, amounts = zip(*parts, strict=True)
    return stack(shares), stack(amounts)


@shared
def expected_cost(study: Study) -> Formula:
    share, amount = cost_parts(study)
    return (expected_revenue(study) * share + cost_base(study) * amount).apply("at_least", 0)


def expected(study: Study, target: Target) -> Formula:
    if target == "outcome":
        return expected_outcome(study)
    return expected_revenue(study) - expected_cost(study)


@shared
def cross_fitted(study: Study, target: Target) -> np.ndarray:
    """The target to expect of each row in each arm, by models that never saw the row."""
    return study.out_of_fold(lambda fold: [expected(fold, target)])[0]


def _amount(rows: Rows, amounts: np.ndarray) -> Formula:
    """Amounts of money tend to multiply, so they are modelled by their log if they have one."""
    return Regression(rows, amounts, LOG if (amounts > 0).all() else IDENTITY).boosted_glm


def _follows(cost: np.ndarray, revenue: np.ndarray) -> bool:
    return bool(np.var(cost - revenue * cost.sum() / np.abs(revenue).sum()) < 0.999 * np.var(cost))
