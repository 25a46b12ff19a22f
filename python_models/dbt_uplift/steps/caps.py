"""The row of `uplift_caps`. Targeting may run on its own, so it first checks what it builds on."""

from typing import Any

from dbt_uplift.engine import Engine, Relation, fetch, log
from dbt_uplift.memory import FOR_FREEZING, FOR_SCORING, fit_to_memory
from dbt_uplift.outputs.folder import output_folder
from dbt_uplift.planning.inputs import fingerprint
from dbt_uplift.planning.plan import scoring_settings
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.registry import Registry
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import Query
from dbt_uplift.refusal import Refusal
from dbt_uplift.steps.arrays import single_row
from dbt_uplift.steps.decision import decide, decided
from dbt_uplift.steps.event_plan import planned_events
from dbt_uplift.targeting.exploration import affordable_exploration
from dbt_uplift.targeting.price import price_of_budget
from dbt_uplift.targeting.proof import Proof
from dbt_uplift.warehouse import Warehouse


def caps(engine: Engine, given: Relation, plan_row: Relation, finished: Relation) -> Any:
    def step(project: Project) -> dict[str, Any]:
        settings, plan = project.settings(), decided(engine, plan_row)
        _check_same_run(project, plan, single_row(engine, finished)["run_id"])
        if planned_events(engine, project).get("run_id") != plan.get("events_run_id"):
            raise Refusal("The events were read again since the scoring. Run dbt without --select.")
        folder = output_folder(Warehouse.of(engine, project), settings, project.use_case)
        if settings.campaign is not None or settings.explore:
            _check_same_clients(engine, plan)
            if (cluster := plan["recipe"]["cluster"]) and not plan["clients"]["has_clusters"]:
                raise Refusal(
                    f'The holdout and exploration are drawn by "{cluster["name"]}", which '
                    "uplift_clients lacks. Add it."
                )
        freezes = _freezes(Registry(engine, project), settings, plan["too_late_to_freeze"])

        undo = ""
        if freezes or not project.builds_host_models:
            columns = len(plan["recipe"]["features"])
            undo = fit_to_memory(engine, columns, FOR_FREEZING if freezes else FOR_SCORING)
        return _for_audience(engine, project, settings) | {
            "campaign": None if settings.campaign is None else str(settings.campaign),
            "freezes": freezes,
            "holdout": settings.holdout,
            "offers": len(plan["offers"]),
            "folder": str(folder),
            "vars": project.vars,
            "run_id": project.run_id,
            "restore_settings": undo if project.builds_host_models else "",
        }

    return decide(engine, given, step)


def _check_same_run(project: Project, plan: dict[str, Any], finished_run: str) -> None:
    """So that tables of two runs never mix."""
    if plan.get("run_id") != finished_run:
        raise Refusal("The last full run did not finish. Run dbt without --select.")
    then, now = plan["scoring_settings"], scoring_settings(project)
    if changed := [f"uplift_{name}" for name in then | now if then.get(name) != now.get(name)]:
        raise Refusal(
            f"The scores were made with other settings of {', '.join(changed)}. "
            "Give the same ones, or run dbt without --select."
        )


def _check_same_clients(engine: Engine, plan: dict[str, Any]) -> None:
    clients = Query(plan["clients"]["source"], plan["clients"]["columns"])
    try:
        is_same = fingerprint(engine, clients, plan["client_files"]) == plan["client_fingerprint"]
    except Exception as error:  # each engine has its own for a table or column that is gone
        log(f"The clients cannot be read as before: {str(error).splitlines()[0]}")
        is_same = False
    if not is_same:
        raise Refusal(
            "The clients have changed since they were scored, so the scores may be of other "
            "people, or rest on consent that was withdrawn. Run dbt without --select. If the "
            "input is a view whose rows change by themselves, make it a table."
        )


def _freezes(registry: Registry, settings: Settings, too_late: str | None) -> bool:
    if settings.campaign is None:
        return False
    if str(settings.campaign) in registry.campaigns():
        log(f'The campaign "{settings.campaign}" is already frozen. Its assignments stay the same.')
        return False
    if too_late:
        raise Refusal(too_late)
    log(f'Freezing the campaign "{settings.campaign}"')
    return True


def _for_audience(engine: Engine, project: Project, settings: Settings) -> dict[str, Any]:
    """Exploration is paid for first, so the two together never pass a cap."""
    formulas = project.formulas
    exploration = affordable_exploration(engine, formulas["draws"], settings)
    budget = None if settings.budget is None else settings.budget - exploration.spend
    head_count = (
        None if settings.max_clients is None else settings.max_clients - exploration.clients
    )
    price = 0.0
    if budget is not None and head_count is not None:
        options, priced_cost = formulas["options"], formulas["priced_cost"]
        price = price_of_budget(engine, options, priced_cost, budget, head_count)
    proof = Proof(**fetch(engine, f"select * from {project.relation('uplift_proof')}")[0])
    return {
        "is_held_back": proof.falls_short_of(settings.confidence),
        "clients_to_settle": proof.clients_to_settle(settings.confidence),
        "whole_budget": settings.budget,
        "budget": budget,
        "head_count": head_count,
        "price": price,
        "explore_rate": exploration.rate,
    }
