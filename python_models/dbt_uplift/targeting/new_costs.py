"""The spend to expect on an offer that has no history."""

from typing import Any

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.arms import find_label, named
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.settings import Settings
from dbt_uplift.refusal import refuse_any
from dbt_uplift.targeting.offers import Offer


def new_costs(
    engine: Engine, project: Project, offers: list[Offer], settings: Settings, is_first_test: bool
) -> dict[str, float]:
    """For a send of each new offer, with both costs."""
    labels, given = [each.offer for each in offers], settings.new_cost
    problems: list[str] = []
    by_label: dict[str, Any] = given if isinstance(given, dict) else dict.fromkeys(labels, given)
    guesses, costs = named(by_label, "new_cost", labels, problems), {}
    for offer in (each for each in offers if each.is_new):
        cost, guess = settings.cost, guesses.get(offer.offer)
        if isinstance(cost, dict):
            cost = next((v for k, v in cost.items() if find_label(k, [offer.offer])), "unknown")
        if guess is None and not is_first_test:
            guess = _dearest(engine, project)
        elif guess is None and not isinstance(cost, str):
            guess = (cost or 0) * min(1, 2 * settings.base_rate)  # the offer may double the rate
        elif guess is None and settings.budget is not None:
            problems.append(
                f'To keep "{offer.offer}" within the budget, set uplift_new_cost to what '
                "uplift_cost is expected to come to on each client who is sent it."
            )
        costs[offer.offer] = offer.send_cost + (guess or 0)
    refuse_any(problems)
    return costs


def _dearest(engine: Engine, project: Project) -> float:
    (found,) = fetch(
        engine,
        f"""select max(cost) as cost from (
            select avg(scores.expected_cost - offers.send_cost) as cost
            from {project.relation("uplift_scores")} as scores
            inner join {project.relation("uplift_offers")} as offers on scores.offer = offers.offer
            group by scores.offer
        ) as costs""",
    )
    return float(f"{found['cost'] or 0:.6g}")
