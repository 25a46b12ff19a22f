"""Training, and the row that `uplift_models` keeps of it."""

import hashlib
import json
from typing import Any

import pyarrow as pa

from dbt_uplift.engine import Engine, Relation, log
from dbt_uplift.learning.data import Campaign
from dbt_uplift.learning.fitted import PropensityFit
from dbt_uplift.learning.storage import dumps, loads
from dbt_uplift.learning.training import train
from dbt_uplift.steps import arrays, propensity

SQL_TYPES = {"bool": "boolean", "int32": "int", "double": "double", "string": "string"}


def fit(
    engine: Engine,
    plan: Relation,
    training_set: Relation,
    propensity_fit: Relation,
    encodings: Relation,
    diagnostics: dict[str, Relation],
) -> Any:
    recipe = json.loads(arrays.single_row(engine, plan)["plan"])["recipe"]
    learner, *baselines = recipe["learners"]
    campaign = _campaign(engine, training_set, recipe)
    propensity_model = loads(propensity.stored(engine, propensity_fit), PropensityFit).model
    training = train(campaign, propensity_model, learner, baselines, log)

    model = {
        "settings": json.dumps(recipe, sort_keys=True),
        "encodings": json.dumps(_as_stored(engine.collect(encodings))),
        "parameters": dumps(training.model),
    }
    described: dict[str, Any] = {
        name: _as_stored(engine.collect(table)) for name, table in diagnostics.items()
    }
    described["blend"] = [
        (recipe["offers"][offer - 1], target, candidate, weight)
        for target, offer, candidate, weight in training.weights
    ]
    row = model | {
        "model_id": _model_id(model),
        "learner": learner,
        "diagnostics": json.dumps(described),
        "training": dumps(training),
    }
    return engine.result(pa.Table.from_pylist([row]))


def _campaign(engine: Engine, training_set: Relation, recipe: dict[str, Any]) -> Campaign:
    arms = range(len(recipe["offers"]) + 1)
    propensities, targets = [f"propensity_{arm}" for arm in arms], [f"z_{arm}" for arm in arms[1:]]
    rows = arrays.collect_sample(
        engine, training_set, ["outcome", "revenue", "cost", *propensities, *targets]
    )
    has_money, is_conversion = recipe["has_money"], recipe["is_conversion"]
    return Campaign(
        **vars(arrays.as_sample(rows)),
        outcome=arrays.column(rows, "outcome"),
        is_conversion=is_conversion,
        propensity=arrays.matrix(rows, propensities),
        revenue=arrays.column(rows, "revenue") if has_money else None,
        cost=arrays.column(rows, "cost") if has_money else None,
        ipc_targets=arrays.matrix(rows, targets) if has_money and is_conversion else None,
    )


def _as_stored(table: pa.Table) -> dict[str, Any]:
    """A small table as JSON values, which the `as_stored_with_the_model` macro reads back."""
    columns = {field.name: SQL_TYPES.get(str(field.type), "bigint") for field in table.schema}
    rows = [
        [None if value is None else str(value) for value in row.values()]
        for row in table.to_pylist()
    ]
    return {"columns": columns, "rows": sorted(rows, key=str)}


def _model_id(model: dict[str, str]) -> str:
    """The same model gets the same id. A leading letter keeps YAML from reading it as a number."""
    return "m" + hashlib.sha256(json.dumps(model).encode()).hexdigest()[:11]
