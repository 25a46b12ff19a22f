"""The results of frozen campaigns: read out in each one's own terms, and learned from in ours."""

from dataclasses import dataclass
from typing import NamedTuple

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.amounts import row_amounts
from dbt_uplift.planning.recipe import Amount, Column, Recipe
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import Query, Table
from dbt_uplift.refusal import Refusal, refuse_any


class Terms(NamedTuple):
    """What a campaign was frozen to move."""

    campaign: str
    outcome: str
    is_conversion: bool
    has_revenue: bool
    sign: int  # -1 to lower the outcome
    has_clusters: bool
    frozen_at: float  # in days since 1970


@dataclass(frozen=True)
class Results(Query):
    terms: list[Terms]
    has_clusters: bool
    # SQL over `results` and `assignments` for the offer's arm, and the row's amounts.
    as_frozen: dict[str, str]
    as_trained: dict[str, str]


def results_query(
    engine: Engine,
    results: Table,
    frozen: dict[str, Recipe],
    frozen_at: dict[str, float],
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

    read_as: dict[str, str] = {}

    def read(amount: Amount, needed_by: str) -> str:
        if not isinstance(amount, Column):
            return results.as_number(amount)
        value = results.as_number(results.find(amount.name, needed_by))
        name = read_as.setdefault(value, f"amount_{len(read_as)}")
        columns[name] = value
        return f"results.{name}"

    def amounts(recipe: Recipe, needed_by: str) -> dict[str, str]:
        def read_or_zero(amount: Amount) -> str:
            value = read(amount, needed_by)
            is_zero = settings.absent_as_zero and amount == recipe.outcome
            return f"if(results.client_id is null, 0e0, {value})" if is_zero else value

        arms = {offer: str(arm) for arm, offer in enumerate(recipe.offers, start=1)}
        offer_arm = results.by_label("assignments.offer", arms)
        arm, cost_is = (
            f"if(assignments.is_sent, {offer_arm}, 0)",
            recipe.cost_is or settings.cost_is,
        )
        return row_amounts(recipe, arm, read_or_zero, cost_is) | {"offer_arm": offer_arm}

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
        Terms(
            name,
            recipe.outcome.name,
            recipe.is_conversion,
            recipe.has_revenue,
            recipe.sign,
            recipe.cluster is not None,
            frozen_at[name],
        )
        for name, recipe in recipes.items()
    ]
    has_clusters = any(each.has_clusters for each in terms)
    return Results(results.source, columns, terms, has_clusters, as_frozen, as_trained)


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
