"""The row of `uplift_brief`. Targeting may run on its own, so it first checks what it builds on."""

from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from dbt_uplift.engine import Engine, Relation, fetch, log
from dbt_uplift.memory import FOR_FREEZING, FOR_SCORING, fit_to_memory
from dbt_uplift.outputs.folder import output_folder
from dbt_uplift.outputs.write_back import check_destination
from dbt_uplift.planning.inputs import fingerprint
from dbt_uplift.planning.plan import scoring_settings
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.registry import Registry
from dbt_uplift.planning.settings import Label, Settings, of_stages
from dbt_uplift.planning.table import Query
from dbt_uplift.refusal import Refusal
from dbt_uplift.steps.arrays import single_row
from dbt_uplift.steps.decision import decide, decided
from dbt_uplift.steps.event_plan import planned_events
from dbt_uplift.targeting.groups import find_groups
from dbt_uplift.targeting.new_costs import new_costs
from dbt_uplift.targeting.offers import live_offers
from dbt_uplift.warehouse import Warehouse

HOLDOUT = 0.1
MOST_FROZEN_CELLS = 150_000_000  # clients times features


def brief(engine: Engine, given: Relation, plan_row: Relation, finished: Relation) -> Any:
    def step(project: Project) -> dict[str, Any]:
        plan, registry = decided(engine, plan_row), Registry(engine, project)
        _check_same_run(engine, project, plan, single_row(engine, finished)["run_id"])
        now = of_stages(asdict(project.settings()), "targeting")
        settings = replace(Settings(**plan["settings"]), **now)
        folder = output_folder(Warehouse.of(engine, project), settings, project.use_case)
        check_destination(engine, project)

        terms = _terms(engine, project, plan, settings)
        freezes = _freezes(registry, settings, plan["too_late_to_freeze"])
        undo = ""
        if freezes or not project.builds_host_models:
            columns = len(plan["recipe"]["features"])
            undo = fit_to_memory(engine, columns, FOR_FREEZING if freezes else FOR_SCORING)
        return terms | {
            "campaign": None if settings.campaign is None else str(settings.campaign),
            "freezes": freezes,
            "rests_after": _recent_campaigns(registry, settings, plan["sent_at"]),
            "folder": str(folder),
            "vars": project.vars,
            "run_id": project.run_id,
            "restore_settings": undo if project.builds_host_models else "",
        }

    return decide(engine, given, step)


def _terms(
    engine: Engine, project: Project, plan: dict[str, Any], settings: Settings
) -> dict[str, Any]:
    offers = live_offers(plan["recipe"]["offers"], settings)
    is_first_test = not plan["recipe"]["offers"]
    explore = 1 if is_first_test else settings.explore
    holdout = settings.holdout
    if holdout is None:
        holdout = 1 / (len(offers) + 1) if is_first_test else HOLDOUT
    if is_first_test and not holdout:
        raise Refusal("A first test needs a control, so uplift_holdout must be above 0.")

    draws = bool(settings.campaign is not None or explore)
    by_offer = isinstance(settings.eligible, dict)
    has_rules = bool(
        settings.budget_by or settings.rest_days or settings.global_holdout or by_offer
    )
    clients = Query(plan["clients"]["source"], plan["clients"]["columns"])
    needs_input = draws or has_rules or settings.explain
    was_just_read = plan["run_id"] == project.run_id and not needs_input
    has_same_clients = was_just_read or _are_same(engine, clients, plan)
    if needs_input and not has_same_clients:
        raise Refusal(
            "The clients have changed since they were scored, so the scores may be of other "
            "people, or rest on consent that was withdrawn. Run dbt without --select. If the "
            "input is a view whose rows change by themselves, make it a table."
        )
    cluster = plan["recipe"]["cluster"]
    if (draws or settings.global_holdout) and cluster and not plan["clients"]["has_clusters"]:
        raise Refusal(
            f'The holdout and exploration are drawn by "{cluster["name"]}", which '
            "uplift_clients lacks. Add it."
        )
    groups, budgets = find_groups(engine, clients, settings)
    stock = {each.offer: each.stock for each in offers if each.stock is not None}
    has_budget = settings.budget is not None
    costs = new_costs(engine, project, offers, settings, is_first_test)
    return {
        "is_first_test": is_first_test,
        "offers": [[*each[:-1], costs.get(each.offer)] for each in offers],
        "scored_offers": [each.offer for each in offers if not each.is_new],
        "new_costs": costs,
        "groups": groups and asdict(groups),
        "budgets": budgets,
        "whole_budget": sum(filter(None, budgets.values())) if has_budget else None,
        "max_clients": settings.max_clients,
        "stock": stock,
        # A lone budget or head count needs no prices: one ranking fills it exactly.
        "is_priced": bool(stock or groups or (has_budget and settings.max_clients is not None)),
        "is_eligible_by_offer": by_offer,
        "has_rules": has_rules,
        "draws": draws,
        "most_frozen": _most_frozen(plan),
        "has_same_clients": has_same_clients,
        "is_explained": settings.explain and _is_explained(engine, project, settings.explain),
        "global_holdout": settings.global_holdout,
        "holdout": holdout,
        "explore": explore,
        "confidence": settings.confidence,
        "base_rate": settings.base_rate,
        "wanted_effect": settings.wanted_effect
        or min(settings.base_rate, 1 - settings.base_rate) / 5,
    }


def _most_frozen(plan: dict[str, Any]) -> int:
    """How many clients' features a campaign keeps, or 0 for all: they may identify the client."""
    if plan["clients"]["has_clusters"] or plan["clients"]["is_numbered"]:
        return 0
    return MOST_FROZEN_CELLS // max(len(plan["recipe"]["features"]), 1)


def _recent_campaigns(registry: Registry, settings: Settings, sent_at: str | None) -> list[str]:
    next_send = datetime.fromisoformat(sent_at) if sent_at else datetime.now(UTC)
    return [
        name
        for name, frozen in (registry.campaigns() if settings.rest_days else {}).items()
        if name != str(settings.campaign)
        and abs(next_send - frozen.sent_at).total_seconds() < 86_400 * settings.rest_days
    ]


def _check_same_run(
    engine: Engine, project: Project, plan: dict[str, Any], finished_run: str
) -> None:
    """So that tables of two runs never mix."""
    if plan.get("run_id") != finished_run or "settings" not in plan:
        raise Refusal("The last full run did not finish. Run dbt without --select.")
    then, now = plan["scoring_settings"], scoring_settings(project)
    if changed := [f"uplift_{name}" for name in then | now if then.get(name) != now.get(name)]:
        raise Refusal(
            f"The scores were made with other settings of {', '.join(changed)}. "
            "Give the same ones, or run dbt without --select."
        )
    if planned_events(engine, project).get("run_id") != plan.get("events_run_id"):
        raise Refusal("The events were read again since the scoring. Run dbt without --select.")


def _are_same(engine: Engine, clients: Query, plan: dict[str, Any]) -> bool:
    try:
        return fingerprint(engine, clients, plan["client_files"]) == plan["client_fingerprint"]
    except Exception as error:  # each engine has its own for a table or column that is gone
        log(f"The clients cannot be read as before: {str(error).splitlines()[0]}")
        return False


def _is_explained(engine: Engine, project: Project, ids: list[Label]) -> str:
    """SQL that picks these clients."""
    texts = list(map(str, ids))
    test = f"cast(client_id as string) in ({', '.join(map(engine.dialect.literal, texts))})"
    scores = project.relation("uplift_scores")
    found = fetch(engine, f"select cast(client_id as string) as id from {scores} where {test}")
    if unknown := sorted(set(texts) - {row["id"] for row in found}):
        raise Refusal(f"uplift_explain has ids that were not scored: {', '.join(unknown[:10])}.")
    return test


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
