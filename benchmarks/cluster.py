"""Scoring on Spark from a stored model: who does the work, and what the driver holds."""

import json
import re
from collections import Counter
from pathlib import Path

import pandas as pd

from benchmarks import weekly_data
from benchmarks.harness import fresh_project, measure, print_table
from benchmarks.size import sized
from benchmarks.speed import SETTINGS
from tests.project import Project
from tests.spark.project import SparkProject
from tests.spark.server import BRIEF_JOBS, FOR_SMALL_TABLES, spark_server

SIZES = sized((1, 10), (1,))  # millions of clients


def main() -> None:
    with fresh_project() as project:
        project.run(history=weekly_data.history(1), clients=weekly_data.clients(1), **SETTINGS)
        models = project.save(project.frame("from uplift_models"), "models.parquet")
        measured = {f"{size}M clients": score(project, models, size) for size in SIZES}
    print_table("Scoring on Spark", pd.DataFrame(measured).T)


def score(project: Project, models: str, millions: int) -> dict[str, float]:
    """On a server of its own, so that its peaks belong to this run."""
    folder = project.folder / f"spark_{millions}"
    (folder / "events").mkdir(parents=True)
    settings = sized({}, FOR_SMALL_TABLES) | {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": folder / "events",
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        "spark.driver.extraJavaOptions": f"-Xlog:gc:file={folder}/gc.log {sized('', BRIEF_JOBS)}",
    }
    with spark_server(folder, **settings) as remote:
        spark = SparkProject(folder, remote, "benchmark")
        spark.session.read.parquet(models).write.saveAsTable("benchmark.uplift_models")
        given = {
            "model": "latest",
            "clients": weekly_data.clients(millions),
            "output": spark.output,
        }
        usage = measure(**spark.process("run", budget=millions * 1e6, **given))
        scores = spark.session.table("benchmark.uplift_scores").count()

    after_collection = re.findall(r"Pause Young.*->(\d+)M", (folder / "gc.log").read_text())
    return {
        "scores": scores,
        "seconds": usage.seconds,
        "dbt's peak GB": usage.gigabytes,
        "driver's peak heap after collection, GB": max(map(int, after_collection)) / 1000,
        **scored_by_executor(next((folder / "events").iterdir())),
    }


def scored_by_executor(event_log: Path) -> dict[str, int]:
    events = [json.loads(line) for line in event_log.read_text().splitlines()[:-1]]
    scoring = {
        str(event["executionId"])
        for event in events
        if "MapInArrow" in event.get("physicalPlanDescription", "")
    }
    stages = {
        stage
        for event in events
        if event["Event"] == "SparkListenerJobStart"
        and event["Properties"].get("spark.sql.execution.id") in scoring
        for stage in event["Stage IDs"]
    }
    written: Counter[str] = Counter()
    for event in events:
        if event["Event"] == "SparkListenerTaskEnd" and event["Stage ID"] in stages:
            rows = event["Task Metrics"]["Output Metrics"]["Records Written"]
            written[f"scored by executor {event['Task Info']['Executor ID']}"] += rows
    return dict(sorted(written.items()))
