"""The active model as SQL: one plain `select`, and the same as a dbt model."""

import re
from pathlib import Path
from typing import Any

from dbt_uplift.engine import log
from dbt_uplift.export.dialects import TARGETS, Target
from dbt_uplift.outputs.atomic import replacing
from dbt_uplift.outputs.run import Run
from dbt_uplift.planning.table import Table
from dbt_uplift.refusal import Refusal
from dbt_uplift.steps.arrays import feature_names, single_row

MARK = "-- Written by dbt-uplift"


def write_export(run: Run, plan: dict[str, Any]) -> dict[str, Path]:
    """Files of an earlier run go, so that none passes for this run's model."""
    for name in TARGETS:
        for path in _paths(run, name):
            if path.is_file() and path.read_bytes().startswith(MARK.encode()):
                path.unlink()
    dialect = run.project.settings().export_sql
    if not dialect:
        return {}
    if not plan["recipe"]["offers"]:
        log("A first test has no model, so no SQL is exported.")
        return {}

    target, (plain, for_dbt) = TARGETS[dialect], _paths(run, dialect)
    for path in (plain, for_dbt):
        if path.exists():
            raise Refusal(f'uplift_export_sql would replace "{path}", which is yours. Move it.')
    log(f"Exporting the model for {target.title}")
    header, select = _compiled(run, plan, target)
    setup = f"-- Run this first: {target.setup}\n" if target.setup else ""
    texts = {
        plain: f"{header}{setup}{select}\n",
        for_dbt: f"{header}{_dbt_model(select, _reference(run, plan), target)}\n",
    }
    for path, text in texts.items():
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", newline="")
    return {"Model as SQL": plain, "Model for dbt": for_dbt}


def _paths(run: Run, dialect: str) -> tuple[Path, Path]:
    return run.folder / f"score_{dialect}.sql", run.folder / f"dbt_score_{dialect}.sql"


def _compiled(run: Run, plan: dict[str, Any], target: Target) -> tuple[str, str]:
    from dbt_uplift.export.scores import Scoring  # sqlglot is slow to import

    engine, clients = run.engine, plan["clients"]
    model_id = single_row(engine, run.table("uplift_active_model").select("model_id"))["model_id"]
    is_active = f"model_id = {engine.dialect.literal(model_id)}"
    zone = run.project.settings().time_zone or plan["recipe"]["settings"].get("time_zone") or "UTC"
    scoring = Scoring(
        stored=single_row(engine, run.table("uplift_models").filter(is_active)),
        names=feature_names(run.table("uplift_clients").columns),
        clients=Table.of(engine, "clients", clients["source"], []),
        id="client_id" if clients["is_numbered"] else clients["id"]["name"],
        send_cost=plan["send_cost"],
        zone=zone,
        day=plan["day"] if plan["sent_at"] else None,
    )
    header = f"{MARK} from the model {model_id}. It scores each row of a relation named clients.\n"
    if clients["is_numbered"]:
        header += "-- uplift_id was not set, so give that relation a column client_id.\n"
    return header, scoring.select(target)


def _reference(run: Run, plan: dict[str, Any]) -> str:
    """To the clients of this run, if dbt knows them and they hold every feature."""
    settings = run.project.settings()
    given = None if plan["recipe"]["feeds"] else settings.clients or settings.history
    if isinstance(given, list):
        return f"source({given[0]!r}, {given[1]!r})"
    return f"ref({given if given and re.fullmatch(r'[^./]+', given) else 'clients'!r})"


def _dbt_model(select: str, reference: str, target: Target) -> str:
    hook = f", pre_hook={target.setup.replace('set', 'set local')!r}" if target.setup else ""
    # Jinja would run a label's braces, and drop its carriage returns.
    escaped = re.sub(r"[{\r]", lambda found: "{{ " + repr(found[0]) + " }}", select)
    return (
        f"{{{{ config(materialized='table'{hook}) }}}}\n\n"
        f"with clients as (select * from {{{{ {reference} }}}})\n\n{escaped}"
    )
