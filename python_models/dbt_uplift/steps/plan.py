"""The row of `uplift_plan`."""

from typing import Any

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.memory import FOR_SCORING, fit_to_memory
from dbt_uplift.outputs.folder import output_folder
from dbt_uplift.outputs.write_back import check_destination
from dbt_uplift.planning.built import Built
from dbt_uplift.planning.plan import make_plan
from dbt_uplift.planning.project import Project
from dbt_uplift.steps.decision import decide
from dbt_uplift.steps.event_plan import planned_events
from dbt_uplift.warehouse import Warehouse


def plan(engine: Engine, settings: Relation) -> Any:
    def step(project: Project) -> dict[str, Any]:
        warehouse = Warehouse.of(engine, project)
        # The last steps need it, but a refusal should come before anything changes.
        output_folder(warehouse, project.settings(), project.use_case)
        check_destination(engine, project)
        events = planned_events(engine, project)
        made = make_plan(engine, project, warehouse, Built.of(events["built"]) if events else None)
        undo = fit_to_memory(engine, len(made.recipe.features), FOR_SCORING)
        undo = "; ".join(filter(None, [undo, events.get("restore_settings")]))
        return made.for_models() | {
            "events_run_id": events.get("run_id"),
            "run_id": project.run_id,
            "restore_settings": undo if project.builds_host_models else "",
        }

    return decide(engine, settings, step)
