"""The row of `uplift_event_plan`."""

from typing import Any

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.events.plan import make_event_plan
from dbt_uplift.memory import FOR_SCORING, fit_to_memory
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.project import Project
from dbt_uplift.steps.decision import decide, decided
from dbt_uplift.warehouse import Warehouse


def planned_events(engine: Engine, project: Project) -> dict[str, Any]:
    """Empty without events."""
    if "uplift_event_plan" not in project.nodes:
        return {}
    return decided(engine, engine.query(f"select * from {project.relation('uplift_event_plan')}"))


def event_plan(engine: Engine, settings: Relation) -> Any:
    def step(project: Project) -> dict[str, Any]:
        context = Context.of(engine, project, Warehouse.of(engine, project))
        made = make_event_plan(context, project)
        undo = fit_to_memory(engine, len(made["built"]["features"]), FOR_SCORING)
        return made | {"run_id": project.run_id, "restore_settings": undo}

    return decide(engine, settings, step)
