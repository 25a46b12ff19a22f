"""Models of the outcome, revenue and cost to expect in each arm."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dbt_uplift.learning.blending import Candidate, agreed, blend, combine, priors
from dbt_uplift.learning.data import Target
from dbt_uplift.learning.formula import Constant, Formula, stack
from dbt_uplift.learning.links import IDENTITY, LOG, LOGIT
from dbt_uplift.learning.regression import Regression
from dbt_uplift.learning.rows import Rows
from dbt_uplift.learning.sharing import in_parallel, shared
from dbt_uplift.learning.study import Study


@shared
def regression(study: Study, target: Target) -> Regression:
    return Regression(study.rows, study.campaign.observed(target), study.link(target))


@shared
def _log_glm(study: Study) -> Formula:
    """For outcomes such as spend: the chance of any, times its amount."""
    outcome = study.campaign.outcome
    some = outcome != 0
    return _chance_of_any(study) * _amount(study.rows.take(some), outcome[some])


def outcome_models(study: Study) -> dict[str, Candidate]:
    pilot = study.pilot.campaign
    trust_in_glm = 1.2 if pilot.is_conversion else 0.6  # other outcomes may have uneven noise
    models = {
        "glm": Candidate(lambda s: regression(s, "outcome").glm, trust_in_glm),
        "boosted_glm": Candidate(lambda s: regression(s, "outcome").boosted_glm, trust_in_glm),
        "trees": Candidate(lambda s: regression(s, "outcome").trees, 0.15),
    }
    if not pilot.is_conversion and (pilot.outcome.min() >= 0 or np.mean(pilot.outcome == 0) > 0.1):
        models["log_glm"] = Candidate(_log_glm, 1.0)
    return models


@shared
def _outcome_weights(pilot: Study) -> dict[str, float]:
    models, rows = outcome_models(pilot), pilot.rows
    by_arm = pilot.out_of_fold(lambda fold: [model.fit(fold) for model in models.values()])
    own_arm = [values[np.arange(len(rows)), rows.arm] for values in by_arm]
    predictions = dict(zip(models, own_arm, strict=True))
    return blend(priors(models), predictions, pilot.campaign.outcome, rows.weight)


@shared
def expected_outcome(study: Study) -> Formula:
    return combine(study, outcome_models(study), agreed(list(map(_outcome_weights, study.pilots))))


def expected(study: Study, target: Target) -> Formula:
    if target == "outcome":
        return expected_outcome(study)
    revenue, cost = expected_money(study)
    return revenue - cost


@shared
def conversion_chance(study: Study) -> Formula:
    """The chance of converting under the history's own assignment."""
    return (expected_outcome(study) * study.propensity).apply("total")


@shared
def expected_money(study: Study) -> tuple[Formula, Formula]:
    parts: list[Callable[[Study], Any]] = [expected_outcome, _unit_revenue, _cost_parts]
    outcome, *_ = in_parallel(lambda fit: fit(study), parts)
    revenue, cost = money(study, outcome)
    return revenue, cost.apply("at_least", 0)


def money(study: Study, outcome: Formula) -> tuple[Formula, Formula]:
    """The revenue and the cost in each arm that go with an expected outcome."""
    revenue = outcome * _unit_revenue(study)
    share, amount = _cost_parts(study)
    converts = outcome if study.campaign.is_conversion else _chance_of_any(study)
    cost = revenue * share + converts * amount
    return revenue, cost + unconverted_cost(study, converts) if pays_anyway(study) else cost


def unconverted_cost(study: Study, converts: Formula) -> Formula:
    """What each arm spends on those who do not convert, such as a gift, per client."""
    return (Constant((1.0,)) - converts) * _unconverted_amount(study)


def pays_anyway(study: Study) -> bool:
    campaign = study.campaign
    return campaign.cost is not None and bool(campaign.cost[campaign.outcome == 0].any())


@shared
def _unconverted_amount(study: Study) -> Formula:
    campaign = study.campaign
    assert campaign.cost is not None
    arms = ((campaign.arm == arm) & (campaign.outcome == 0) for arm in range(campaign.n_arms))
    return stack(_amount(study.rows.take(rows).pooled(), campaign.cost[rows]) for rows in arms)


@shared
def cross_fitted(study: Study, target: Target) -> np.ndarray:
    """The target to expect of each row in each arm, by models that never saw the row."""
    return study.out_of_fold(lambda fold: [expected(fold, target)])[0]


@shared
def _chance_of_any(study: Study) -> Formula:
    return Regression(study.rows, (study.campaign.outcome != 0).astype(float), LOGIT).boosted_glm


@shared
def _unit_revenue(study: Study) -> Formula:
    """Revenue in each arm per unit of outcome: per conversion, if that is the outcome."""
    campaign = study.campaign
    assert campaign.revenue is not None
    some = campaign.outcome != 0
    units = campaign.outcome[some]
    return _amount(study.rows.take(some).weighted(np.abs(units)), campaign.revenue[some] / units)


@shared
def _cost_parts(study: Study) -> tuple[Formula, Formula]:
    """A conversion's cost by arm, as a share of revenue or as an amount: whichever is steadier."""
    campaign, nothing = study.campaign, Constant((0.0,))
    assert campaign.revenue is not None and campaign.cost is not None
    parts: list[tuple[Formula, Formula]] = []
    for arm in range(campaign.n_arms):
        paid = (campaign.arm == arm) & (campaign.outcome != 0)
        rows, cost, revenue = study.rows.take(paid), campaign.cost[paid], campaign.revenue[paid]
        earned = revenue != 0
        if cost.any() and not cost[~earned].any() and _follows(cost[earned], revenue[earned]):
            rows = rows.take(earned).weighted(np.abs(revenue[earned]))
            parts.append((_amount(rows.pooled(), cost[earned] / revenue[earned]), nothing))
        else:
            parts.append((nothing, _amount(rows.pooled(), cost)))
    shares, amounts = zip(*parts, strict=True)
    return stack(shares), stack(amounts)


def _amount(rows: Rows, amounts: np.ndarray) -> Formula:
    """Amounts of money tend to multiply, so they are modelled by their log if they have one."""
    return Regression(rows, amounts, LOG if (amounts > 0).all() else IDENTITY).boosted_glm


def _follows(cost: np.ndarray, revenue: np.ndarray) -> bool:
    """Whether a fixed share of the revenue is a better guess at the cost than a fixed amount."""
    return bool(np.var(cost - revenue * cost.sum() / np.abs(revenue).sum()) < np.var(cost) / 2)
