"""The plan: all that the models need to know of the settings and of the inputs' columns."""

from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

from dbt_uplift.engine import Engine
from dbt_uplift.files.columns import Columns
from dbt_uplift.planning.arms import by_offer
from dbt_uplift.planning.clients import Clients, clients_query
from dbt_uplift.planning.history import history_query, make_recipe
from dbt_uplift.planning.inputs import Inputs, fingerprint
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.registry import Registry, check_same_training
from dbt_uplift.planning.results import Results, results_query
from dbt_uplift.planning.settings import Settings, of_stages
from dbt_uplift.planning.table import Query, Table
from dbt_uplift.refusal import refuse_any
from dbt_uplift.warehouse import Warehouse


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    stored_model: str | None
    history: Query | None  # None with a stored model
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
        return asdict(self) | {
            "offers": list(zip(count(1), recipe.offers, self.send_cost, strict=False)),
            "targets": [
                (target, target == recipe.targets[-1], recipe.is_conversion)
                for target in recipe.targets
            ],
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
    frozen = {name: registry.recipe(model) for name, model in campaigns.items()}

    problems: list[str] = []
    inputs = Inputs(engine, warehouse, project.inputs, problems)
    history = inputs.open("history", _file_columns(settings, _texts(stored)))
    texts = _texts(stored) if stored else _text_columns(history)
    clients = inputs.open("clients", _file_columns(settings, texts)) or history
    results = inputs.open("results", _result_columns(settings, frozen))
    refuse_any(problems)
    assert clients

    recipe = stored or make_recipe(engine, history or clients, settings)
    send_cost = by_offer(settings.send_cost, "send_cost", recipe.offers, problems)
    to_score = clients_query(clients, recipe, settings)
    training = None if stored else recipe
    outcomes = results_query(engine, results, frozen, training, settings) if results else None
    refuse_any(problems)

    past = history_query(history, training, bool(results)) if history and training else None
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


def _texts(recipe: Recipe | None) -> frozenset[str]:
    sources = [feature.source for feature in recipe.features] if recipe else []
    return frozenset(source.name.lower() for source in sources if source.kind == "text")


def _text_columns(history: Table | None) -> frozenset[str]:
    columns = map(history.get, history.names) if history else ()
    return frozenset(column.name.lower() for column in columns if column and column.kind == "text")


def _file_columns(settings: Settings, texts: frozenset[str]) -> Columns:
    """A text file is read by the roles of its columns."""
    listed = settings.features if isinstance(settings.features, list) else []
    roles = settings.columns_with_a_role()
    return Columns(
        named=frozenset([*roles, *map(str.lower, listed)]),
        id=(settings.id or "client_id").lower(),
        labels=frozenset([(settings.treatment or "").lower(), "campaign"]),
        excluded=frozenset(map(str.lower, settings.exclude)),
        reads_all=settings.features == "all",
        texts=texts.difference(roles),
    )


def _result_columns(settings: Settings, frozen: dict[str, Recipe]) -> Columns:
    columns = _file_columns(replace(settings, features=None), frozenset())
    terms = (name for recipe in frozen.values() for name in recipe.amount_names)
    return replace(columns, named=columns.named.union(terms))
