"""A run's report and summary, as written or rendered again."""

import html
import re
from dataclasses import replace

import duckdb

from dbt_uplift.engine import DuckDB
from dbt_uplift.outputs.run import Run
from dbt_uplift.planning.project import Project as DbtProject
from dbt_uplift.report import Findings, render_html, render_summary
from dbt_uplift.steps.arrays import single_row
from dbt_uplift.steps.decision import decided

ROWS, DECISIONS = ["uplift_settings", "uplift_totals"], ["uplift_plan", "uplift_caps"]


def written(project):
    return tuple(
        (project.output / name).read_text(encoding="utf-8")
        for name in ("report.html", "summary.txt")
    )


def findings_of(project, *changes, **fields):
    """After changes to the warehouse and to the run's fields."""
    with duckdb.connect(project.warehouse) as connection:
        for change in changes:
            connection.execute(change)
        engine = DuckDB(connection)
        settings, totals = (single_row(engine, connection.table(name)) for name in ROWS)
        plan, caps = (decided(engine, connection.table(name)) for name in DECISIONS)
        run = replace(Run.of(engine, DbtProject.of(settings), plan, caps), **fields)
        return Findings.of(run, totals | {"guarded_cells": 0})


def rendered(project, *changes, **fields):
    """The page's text and the summary."""
    findings = findings_of(project, *changes, **fields)
    return text_of(render_html(findings)), " ".join(render_summary(findings, {}).split())


def text_of(page):
    return " ".join(html.unescape(re.sub(r"(?s)<style.*?</style>|<.*?>", " ", page)).split())
