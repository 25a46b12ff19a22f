"""A step that may refuse the run."""

import json
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.planning.project import Project
from dbt_uplift.refusal import Refusal


def decide(engine: Engine, settings: Relation, step: Callable[[Project], dict[str, Any]]) -> Any:
    """One row, with what the step decided as JSON.

    dbt prints an exception with its stack, so problems go in the row, for a post-hook to raise.
    """
    (given,) = engine.collect(settings).to_pylist()
    try:
        row = {"decided": json.dumps(step(Project.of(given))), "problems": "[]"}
    except Refusal as refusal:
        row = {"decided": "{}", "problems": json.dumps(refusal.args)}
    return engine.result(pa.Table.from_pylist([row]))


def decided(engine: Engine, relation: Relation) -> dict[str, Any]:
    return json.loads(engine.collect(relation).to_pylist()[0].get("decided", "{}"))
