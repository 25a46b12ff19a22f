"""A copy of the public tables for BI tools, which would lock dbt out of the warehouse itself."""

import shutil
from contextlib import suppress
from pathlib import Path

import duckdb

from dbt_uplift.engine import DuckDB, log
from dbt_uplift.outputs.atomic import replacing
from dbt_uplift.outputs.run import Run
from dbt_uplift.sql import literal

STORAGE_VERSION = "v1.4.0"  # BI drivers lag behind DuckDB
SCORED_TABLES = {"uplift_scores", "uplift_harm_scores", "uplift_ipc_targets"}
CLIENT_TABLES = SCORED_TABLES | {
    *("uplift_audience", "uplift_reasons", "uplift_assignments", "uplift_send_list")
}


def publish(run: Run, path: Path) -> None:
    """On Spark, the tables with a row for each client stay in the cluster."""
    engine = run.engine
    local = engine.session.cursor() if isinstance(engine, DuckDB) else duckdb.connect()
    public = [name for name, node in run.project.nodes.items() if node["published"]]
    names = [name for name in public if isinstance(engine, DuckDB) or name not in CLIENT_TABLES]
    with replacing(path) as draft, local:
        try:
            kept = _start_from_last_copy(run, local, path, draft, names)
            if not kept:
                local.execute("detach database if exists uplift_draft")
                draft.unlink(missing_ok=True)
                _attach(local, draft)
            local.execute("begin")
            # The scores come first, so that a later run cuts the rest off the end of the file.
            for name in sorted(set(names) - kept, key=lambda n: (n not in SCORED_TABLES, n)):
                if name in CLIENT_TABLES:
                    log(f"Copying {name} for BI tools")
                _copy(run, local, name)
            local.execute(
                f"create or replace macro uplift_draft.scored_by() as {literal(run.scored_by)}"
            )
            local.execute("commit")
            # Files of an earlier run go, so that none passes for this run's.
            for name in CLIENT_TABLES.union(public):
                (run.folder / "parquet" / f"{name}.parquet").unlink(missing_ok=True)
            for name in names if run.parquet else ():
                with replacing(run.folder / "parquet" / f"{name}.parquet") as file:
                    local.execute(f"copy uplift_draft.{name} to {literal(str(file))}")
        finally:
            local.execute("detach database if exists uplift_draft")


def _attach(local: duckdb.DuckDBPyConnection, draft: Path) -> None:
    local.execute(
        f"attach {literal(str(draft))} as uplift_draft (storage_version '{STORAGE_VERSION}')"
    )


def _start_from_last_copy(
    run: Run, local: duckdb.DuckDBPyConnection, last: Path, draft: Path, names: list[str]
) -> set[str]:
    """After targeting alone the last copy has the scores already. Returns the tables to keep."""
    kept = SCORED_TABLES.intersection(names)
    if not kept or run.scored_by == run.project.run_id:
        return set()
    with suppress(OSError, duckdb.Error):  # it may be gone, damaged, or from an older release
        shutil.copyfile(last, draft)
        _attach(local, draft)
        same = [f"uplift_draft.scored_by() = {literal(run.scored_by)}"] + [
            f"(select count(*) from uplift_draft.{name})"
            f" = (select count(*) from {run.project.relation(name)})"
            for name in kept
        ]
        if local.sql(f"select {' and '.join(same)}").fetchall()[0][0]:
            for name in set(names) - kept:
                local.execute(f"drop table if exists uplift_draft.{name}")
            local.execute("checkpoint uplift_draft")
            return kept
    return set()


def _copy(run: Run, local: duckdb.DuckDBPyConnection, name: str) -> None:
    table = run.project.nodes[name]
    source = f"(select {', '.join(table['published'])} from {table['relation']})"
    if not isinstance(run.engine, DuckDB):
        local.register("collected", run.engine.collect(run.engine.query(source)))
        source = "collected"
    rows = local.sql(f"from {source}")
    constants = _constant_texts(rows) if name in CLIENT_TABLES else {}
    declared = ", ".join(
        f"{column} {kind}" + (f" as ({literal(constants[column])})" if column in constants else "")
        for column, kind in zip(rows.columns, rows.types, strict=True)
    )
    stored = ", ".join(column for column in rows.columns if column not in constants)
    statements = [
        f"create table uplift_draft.{name} ({declared})",
        f"insert into uplift_draft.{name} select {stored} from {source}",
        f"comment on table uplift_draft.{name} is {literal(table['description'])}",
        *(
            f"comment on column uplift_draft.{name}.{column} is {literal(description)}"
            for column, description in table["published"].items()
        ),
    ]
    local.execute(";".join(statements))


def _constant_texts(rows: duckdb.DuckDBPyRelation) -> dict[str, str]:
    """Columns such as `model_id`. Text is slow to write, so these become generated columns."""
    return {
        column: value
        for first_row in rows.limit(1).fetchall()
        for column, value in zip(rows.columns, first_row, strict=True)
        if isinstance(value, str)
        and not rows.filter(f"{column} is distinct from {literal(value)}").limit(1).fetchall()
    }
