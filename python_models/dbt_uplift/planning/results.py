"""The results of frozen campaigns: read out in each one's own terms, and learned from in ours."""

from dataclasses import dataclass
from typing import NamedTuple

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.recipe import Amount, Column, Recipe
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import Query, Table
from dbt_uplift.refusal import Refusal, refuse_any


class Terms(NamedTuple):
    """What a campaign was frozen to raise."""

    campaign: str
    outcome: str
    is_conversion: bool
    has_revenue: bool


@dataclass(frozen=True)
class Results(Query):
    terms: list[Terms]
    # SQL over `results` and `assignments` for the arm, outcome, unit_revenue and unit_cost.
    as_frozen: dict[str, str]
    as_trained: dict[str, str]
    absent_as_zero: bool


def results_query(
    engine: Engine,
    results: Table,
    frozen: dict[str, Recipe],
    training: Recipe | None,
    settings: Settings,
) -> Results:
    campaign = _campaign(results, frozen)
    named = fetch(engine, f"select distinct {campaign} as name from {results.source}")
    if not named:
        raise Refusal("uplift_results is empty: it has no row under its header. Export it again.")
    recipes = {name: recipe for name, recipe in frozen.items() if {"name": name} in named}
    if not recipes:
        raise Refusal(
            f'uplift_results names no frozen campaign: it has "{named[0]["name"]}", and the '
            f"frozen ones are {', '.join(frozen)}."
        )

    has_own_id = settings.id and (results.get(settings.id) or not results.get("client_id"))
    id = results.find(settings.id if settings.id and has_own_id else "client_id", "uplift_id")
    columns = {"campaign": campaign, "client_id": results.as_text(id)}

    def read(amount: Amount, needed_by: str) -> str:
        if not isinstance(amount, Column):
            return results.as_number(amount)
        name = f"amount_{len(columns)}"
        columns[name] = results.as_number(results.find(amount.name, needed_by))
        return f"results.{name}"

    def amounts(recipe: Recipe, needed_by: str) -> dict[str, str]:
        offers = zip(recipe.offers, recipe.cost, strict=True)
        costs = {offer: read(cost, needed_by) for offer, cost in offers}
        arms = {offer: str(arm) for arm, offer in enumerate(recipe.offers, start=1)}
        return {
            "arm": results.by_label("assignments.offer", arms),
            "outcome": read(recipe.outcome, needed_by),
            "unit_revenue": read(recipe.revenue, needed_by),
            "unit_cost": results.by_label("assignments.offer", costs),
        }

    own = {
        name: amounts(recipe, f'The campaign "{name}" is read out as it was frozen, so it')
        for name, recipe in recipes.items()
    }
    as_frozen = {
        key: results.by_label("assignments.campaign", {name: own[name][key] for name in own})
        for key in next(iter(own.values()))
    }
    as_trained = amounts(training, "Training") if training else as_frozen
    for name, recipe in recipes.items():
        results.problems.extend(_unfrozen_features(name, recipe, training) if training else ())
    refuse_any(results.problems)
    terms = [
        Terms(name, recipe.outcome.name, recipe.is_conversion, recipe.has_revenue)
        for name, recipe in recipes.items()
    ]
    return Results(results.source, columns, terms, as_frozen, as_trained, settings.absent_as_zero)


def _campaign(results: Table, frozen: dict[str, Recipe]) -> str:
    if not frozen:
        raise Refusal(
            "uplift_results is set, but no campaign is frozen in this warehouse. "
            "Freeze one with uplift_campaign."
        )
    if column := results.get("campaign"):
        return results.as_text(column)
    if len(frozen) > 1:
        raise Refusal(
            f'uplift_results needs a column "campaign", as several are frozen: {", ".join(frozen)}.'
        )
    return results.dialect.literal(next(iter(frozen)))


def _unfrozen_features(campaign: str, frozen: Recipe, training: Recipe) -> list[str]:
    """Such a feature would be missing on exactly the newest rows, which the scores follow most."""
    kept = {each.name.lower(): (each.is_text, each.kind == "date") for each in frozen.features}
    return [
        f'The feature "{each.name}" was '
        + ("frozen as another type" if each.name.lower() in kept else "not frozen")
        + f' with the campaign "{campaign}", so its rows cannot be trained on. Leave the feature '
        "out; or move the campaign from uplift_results to the history, with the feature as it was "
        "then; or only read it out, with uplift_model: latest."
        for each in training.features
        if kept.get(each.name.lower()) != (each.is_text, each.kind == "date")
    ]
