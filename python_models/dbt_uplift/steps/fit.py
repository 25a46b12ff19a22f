"""Training, and the row that `uplift_models` keeps of it."""

import hashlib
import json
from typing import Any

import pyarrow as pa

from dbt_uplift import __version__
from dbt_uplift.engine import Engine, Relation, log
from dbt_uplift.learning.data import Campaign
from dbt_uplift.learning.fitted import PropensityFit
from dbt_uplift.learning.storage import dumps, loads
from dbt_uplift.learning.training import train
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.registry import FORMAT
from dbt_uplift.steps import arrays, propensity
from dbt_uplift.steps.decision import decided

ENCODING_COLUMNS = {"column_name": "string", "encoding": "string", "level": "string", "code": "int"}


def fit(
    engine: Engine,
    plan: Relation,
    training_set: Relation,
    propensity_fit: Relation,
    encodings: Relation,
) -> Any:
    recipe = Recipe.loads(json.dumps(decided(engine, plan)["recipe"]))
    learner, *baselines = recipe.learners
    campaign = _campaign(engine, training_set, recipe)
    propensity_model = loads(propensity.stored(engine, propensity_fit), PropensityFit).model
    training = train(campaign, propensity_model, learner, baselines, log)

    model = {
        "settings": recipe.dumps(),
        "encodings": _encodings(engine.collect(encodings)),
        "parameters": dumps(training.model),
    }
    blend = [
        (recipe.offers[offer - 1], target, candidate, weight)
        for target, offer, candidate, weight in training.weights
    ]
    row = model | {
        "model_id": _model_id(model),
        "format_version": pa.scalar(FORMAT, pa.int32()),
        "package_version": __version__,
        "learner": learner,
        "blend": json.dumps(blend),
        "training": dumps(training),
    }
    return engine.result(pa.table({name: [value] for name, value in row.items()}))


def _campaign(engine: Engine, training_set: Relation, recipe: Recipe) -> Campaign:
    arms = range(len(recipe.offers) + 1)
    propensities, targets = [f"propensity_{arm}" for arm in arms], [f"z_{arm}" for arm in arms[1:]]
    rows = arrays.collect_sample(
        engine, training_set, ["outcome", "revenue", "cost", *propensities, *targets]
    )
    has_money, is_conversion = recipe.has_money, recipe.is_conversion
    return Campaign(
        **vars(arrays.as_sample(rows)),
        outcome=arrays.column(rows, "outcome"),
        is_conversion=is_conversion,
        propensity=arrays.matrix(rows, propensities),
        revenue=arrays.column(rows, "revenue") if has_money else None,
        cost=arrays.column(rows, "cost") if has_money else None,
        ipc_targets=arrays.matrix(rows, targets) if has_money and is_conversion else None,
    )


def _encodings(table: pa.Table) -> str:
    rows = [[str(row[name]) for name in ENCODING_COLUMNS] for row in table.to_pylist()]
    return json.dumps({"columns": ENCODING_COLUMNS, "rows": sorted(rows, key=str)})


def _model_id(model: dict[str, str]) -> str:
    """The same model gets the same id. A leading letter keeps YAML from reading it as a number."""
    return "m" + hashlib.sha256(json.dumps(model).encode()).hexdigest()[:11]
