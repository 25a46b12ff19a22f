"""Writing everything in `uplift_output/`."""

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa

from dbt_uplift.engine import Engine, Relation, log
from dbt_uplift.outputs.atomic import replacing
from dbt_uplift.outputs.publish import publish
from dbt_uplift.outputs.run import Run
from dbt_uplift.outputs.send_list import write_send_list
from dbt_uplift.steps.arrays import single_row


def write_outputs(engine: Engine, publication: Relation) -> Any:
    run = Run(engine, **json.loads(single_row(engine, publication)["publication"]))

    # Copying tables frees Python, to load matplotlib and draw meanwhile.
    with ThreadPoolExecutor(1) as pool:
        copy = pool.submit(publish, run)
        from dbt_uplift.report import Findings, render_html, render_summary

        findings = Findings.of(run)
        page = render_html(findings)
    files = {"Report": run.output_folder / "report.html", "Copy for BI tools": copy.result()}
    if run.campaign is not None:
        files["List to send"] = write_send_list(run, run.campaign)
    with replacing(files["Report"]) as draft:
        draft.write_text(page, encoding="utf-8")

    summary = render_summary(findings, files)
    with replacing(run.output_folder / "summary.txt") as draft:
        draft.write_text(summary, encoding="utf-8")
    log(f"Summary\n\n{summary}")
    return engine.result(pa.table({"file": list(files), "path": list(map(str, files.values()))}))
