"""The plan: all that the models need to know of the settings and of the inputs' columns."""

from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.arms import by_offer
from dbt_uplift.planning.clients import Clients, clients_query
from dbt_uplift.planning.file_roles import (
    file_columns,
    result_columns,
    texts_of_model,
    texts_of_table,
)
from dbt_uplift.planning.history import History, history_query, make_recipe
from dbt_uplift.planning.inputs import Inputs, fingerprint
from dbt_uplift.planning.periods import Periods, find_periods, score_period
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.registry import Frozen, Registry, check_same_training
from dbt_uplift.planning.results import Results, results_query
from dbt_uplift.planning.settings import Settings, of_stages
from dbt_uplift.planning.signs import unnamed_design
from dbt_uplift.refusal import refuse_any
from dbt_uplift.warehouse import Warehouse

MOST_ROWS_JUDGED_WHOLE = 100_000
FEW_CLUSTERS = 400


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    stored_model: str | None
    history: History | None  # None with a stored model
    clients: Clients
    results: Results | None
    send_cost: list[float]  # by offer
    # What a run of the targeting alone must find unchanged.
    scoring_settings: dict[str, Any]
    client_files: list[str]
    client_fingerprint: str

    def for_models(self) -> dict[str, Any]:
        """With the small tables that SQL joins, as rows."""
        recipe = self.recipe
        outcome = recipe.is_conversion, recipe.offset, recipe.sign
        return asdict(self) | {
            "offers": list(zip(count(1), recipe.offers, self.send_cost, strict=False)),
            "targets": [(name, name == recipe.targets[-1], *outcome) for name in recipe.targets],
            "feature_names": [
                (feature.column, feature.name, feature.kind, feature.name in recipe.allow)
                for feature in recipe.features
            ],
            "rankers": _rankers(recipe),
        }


def _rankers(recipe: Recipe) -> list[tuple[int, str | None, bool, int]]:
    """Each one's score by position, name, whether it is a learner, and whose rows it ranks."""
    rankers: list[tuple[int, str | None, bool, int]] = [(1, "oracle", False, 1)]
    rankers += [(position, name, True, 1) for position, name in enumerate(recipe.learners, start=1)]
    for position, column in enumerate(recipe.compare, start=len(recipe.learners) + 1):
        # The chosen learner ranks the rows of a compared score again, with no name, to be paired.
        rankers += [(position, column.name, False, position), (1, None, True, position)]
    return rankers


def scoring_settings(project: Project) -> dict[str, Any]:
    return of_stages(project.given(), "training", "remembered", "scoring")


def make_plan(engine: Engine, project: Project, warehouse: Warehouse) -> Plan:
    settings, registry = project.settings(), Registry(engine, project)
    model_id = stored = None
    if not project.trains:
        model_id = registry.model_named(str(settings.model))
        stored = registry.recipe(model_id)
        check_same_training(project.given(), model_id, stored)
        remembered = stored.settings | project.given()
        settings = replace(Settings(**remembered), features=[f.name for f in stored.features])
    campaigns = registry.campaigns() if settings.results else {}
    frozen = {name: registry.recipe(each.model_id) for name, each in campaigns.items()}
    frozen_at = {name: each.days for name, each in campaigns.items()}

    problems: list[str] = []
    inputs = Inputs(engine, warehouse, project.inputs, problems)
    history = inputs.open("history", file_columns(settings, texts_of_model(stored)))
    texts = texts_of_model(stored) if stored else texts_of_table(history)
    clients = inputs.open("clients", file_columns(settings, texts)) or history
    results = inputs.open("results", result_columns(settings, frozen))
    refuse_any(problems)
    assert clients

    recipe = stored or make_recipe(engine, history or clients, settings)
    send_cost = by_offer(settings.send_cost, "send_cost", recipe.offers, problems)
    to_score = clients_query(engine, clients, recipe, settings)
    training = None if stored else recipe
    outcomes = (
        results_query(engine, results, frozen, frozen_at, training, settings) if results else None
    )
    refuse_any(problems)

    past = None
    if history and training:
        periods = find_periods(engine, history, recipe.period)
        (size,) = fetch(engine, f"select count(*) as n from {history.source}")
        learned = (
            {each.campaign: campaigns[each.campaign] for each in outcomes.terms} if outcomes else {}
        )
        recipe = _completed(recipe, size["n"], periods, learned, settings)
        past = history_query(history, recipe, periods, bool(results))
        refuse_any(unnamed_design(engine, history, past, size["n"], recipe, settings))
    files = list(map(str, inputs.files.get(clients.setting, [])))
    return Plan(
        recipe=recipe,
        stored_model=model_id,
        history=past,
        clients=to_score,
        results=outcomes,
        send_cost=send_cost,
        scoring_settings=scoring_settings(project),
        client_files=files,
        client_fingerprint=fingerprint(engine, to_score, files),
    )


def _completed(
    recipe: Recipe, rows: int, periods: Periods, learned: dict[str, Frozen], settings: Settings
) -> Recipe:
    """With what also depends on the frozen campaigns that are learned from."""
    frozen_at = {name: campaign.days for name, campaign in learned.items()}
    is_small = rows + sum(campaign.rows for campaign in learned.values()) <= MOST_ROWS_JUDGED_WHOLE
    has_few_clusters = (recipe.degrees_of_freedom or FEW_CLUSTERS) < FEW_CLUSTERS
    is_one = len(periods.labels) + len(frozen_at) == 1
    return replace(
        recipe,
        judges_every_row=not recipe.split and (is_small or has_few_clusters),
        score_period=score_period(periods, frozen_at, settings.score_period),
        periods="one" if is_one else "ordered" if periods.is_ordered else "unordered",
    )
