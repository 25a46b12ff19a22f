"""Writing everything in `uplift_output/`, and the tables that go back to PostgreSQL."""

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa

from dbt_uplift.engine import Engine, Relation, log
from dbt_uplift.outputs.atomic import replacing
from dbt_uplift.outputs.export import write_export
from dbt_uplift.outputs.folder import COPY, REPORT, SUMMARY, claim, send_list_name
from dbt_uplift.outputs.publish import publish
from dbt_uplift.outputs.run import Run
from dbt_uplift.outputs.send_list import write_send_list
from dbt_uplift.outputs.write_back import write_back
from dbt_uplift.planning.project import Project
from dbt_uplift.refusal import Refusal
from dbt_uplift.steps.arrays import single_row
from dbt_uplift.steps.decision import decided


def write_outputs(
    engine: Engine, settings: Relation, plan: Relation, caps: Relation, totals: Relation
) -> Any:
    project = Project.of(single_row(engine, settings))
    planned = decided(engine, plan)
    run = Run.of(engine, project, planned, decided(engine, caps))
    claim(run.folder, run.warehouse)
    files = {"Report": run.folder / REPORT, "Copy for BI tools": run.folder / COPY}

    # Copying tables frees Python, to draw the report meanwhile.
    with ThreadPoolExecutor(1) as pool:
        copy = pool.submit(publish, run, run.folder / COPY)
        from dbt_uplift.report import Findings, render_html, render_summary

        guarded = 0
        if run.campaign is not None:
            files["List to send"] = run.folder / send_list_name(run.campaign)
            guarded = write_send_list(run, files["List to send"])
        findings = Findings.of(run, single_row(engine, totals) | {"guarded_cells": guarded})
        page = render_html(findings)
    copy.result()

    # A campaign may be frozen by now, so a refusal waits until everything else is written.
    problems: list[str] = []
    try:
        files |= write_export(run, planned)
    except Refusal as refusal:
        problems += refusal.args
    try:
        write_back(run)
    except Refusal as refusal:
        problems += refusal.args

    summary = render_summary(findings, files)
    for name, text in {REPORT: page, SUMMARY: summary}.items():
        with replacing(run.folder / name) as draft:
            draft.write_text(text, encoding="utf-8")
    log(f"Summary\n\n{summary}")
    rows = [
        {"file": name, "path": str(path), "problems": json.dumps(problems)}
        for name, path in files.items()
    ]
    return engine.result(pa.Table.from_pylist(rows))
