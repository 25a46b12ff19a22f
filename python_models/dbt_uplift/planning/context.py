"""What planning starts from: the settings, what earlier runs stored, and the user's inputs."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from dbt_uplift.engine import Engine
from dbt_uplift.planning.clock import Clock
from dbt_uplift.planning.file_roles import (
    file_columns,
    result_columns,
    texts_of_model,
    texts_of_table,
)
from dbt_uplift.planning.inputs import Inputs
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.registry import Frozen, Registry, check_same_training
from dbt_uplift.planning.sends import with_send_times
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import Table
from dbt_uplift.refusal import Caution, Refusal, refuse_any
from dbt_uplift.warehouse import Warehouse


class Opened(NamedTuple):
    history: Table | None
    clients: Table
    results: Table | None
    client_files: list[str]


@dataclass(frozen=True)
class Context:
    engine: Engine
    settings: Settings
    model_id: str | None  # of a stored model, as is the next
    stored: Recipe | None
    campaigns: dict[str, Frozen]
    frozen: dict[str, Recipe]  # what each campaign was frozen with
    clock: Clock
    inputs: Inputs
    cautions: list[Caution]
    assignments: str | None  # the table, if there is one

    @classmethod
    def of(cls, engine: Engine, project: Project, warehouse: Warehouse) -> Self:
        settings, registry = project.settings(), Registry(engine, project)
        model_id = stored = None
        if settings.model:
            model_id = registry.model_named(str(settings.model))
            stored = registry.recipe(model_id)
            check_same_training(project.given(), model_id, stored)
            if stored.feeds and not settings.events:
                raise Refusal(f"The model {model_id} was trained on events. Set uplift_events.")
            settings = replace(
                Settings(**stored.settings | project.given()),
                features=[feature.source.name for feature in stored.features],
                events=settings.events,
                as_of=settings.as_of,
            )
        campaigns = registry.campaigns() if settings.results or settings.events else {}
        frozen = {name: registry.recipe(each.model_id) for name, each in campaigns.items()}
        inputs, clock = Inputs(engine, warehouse, project.inputs, []), Clock.of(settings)
        table = project.nodes["uplift_assignments"]["stored"]
        return cls(engine, settings, model_id, stored, campaigns, frozen, clock, inputs, [], table)

    def open(self, for_earlier_sends: bool = False) -> Opened:
        """A stored model reads the history only in place of the clients, or `for_earlier_sends`."""
        settings, stored, inputs = self.settings, self.stored, self.inputs
        history = None
        if not stored or for_earlier_sends or "clients" not in inputs.locations:
            history = inputs.open("history", file_columns(settings, texts_of_model(stored)))
        texts = texts_of_model(stored) if stored else texts_of_table(history)
        if not history:  # its campaigns then say which columns are text
            texts = texts.union(*map(texts_of_model, self.frozen.values()))
        clients = inputs.open("clients", file_columns(settings, texts))
        results = inputs.open("results", result_columns(settings, self.frozen))
        refuse_any(inputs.problems)

        if history and settings.sent_at:
            history = with_send_times(
                self.engine, history, settings, stored, self.clock, self.cautions
            )
        clients = clients or history
        assert clients
        files = list(map(str, inputs.files.get(clients.setting, [])))
        return Opened(history, clients, results, files)
