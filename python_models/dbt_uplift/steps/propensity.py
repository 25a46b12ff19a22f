"""Each past client's chance of being in each arm: logged if it was, and otherwise cross-fitted."""

from typing import Any

import numpy as np
import pyarrow as pa

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.learning.fitted import PropensityFit
from dbt_uplift.learning.storage import dumps, features_read, loads
from dbt_uplift.steps import arrays
from dbt_uplift.steps.support import arm_shares, supported_arms


def fit(engine: Engine, sample: Relation) -> Any:
    # Imported here because executors, which only predict, load this module too.
    from dbt_uplift.learning.propensity import fit_propensity

    fitted = fit_propensity(arrays.as_sample(arrays.collect_sample(engine, sample)))
    return engine.result(pa.table({"parameters": [dumps(fitted)]}))


def stored(engine: Engine, propensity_fit: Relation) -> str:
    return arrays.single_row(engine, propensity_fit)["parameters"]


def needed_columns(history: Relation, features: list[int]) -> list[str]:
    logged = arrays.matching(history.columns, r"logged_\d+")
    return [*arrays.features_at(history, features), *arrays.SAMPLE_COLUMNS, *logged]


def of_history(batch: pa.RecordBatch, features: np.ndarray, fitted: PropensityFit) -> np.ndarray:
    offers = arrays.matrix(batch, arrays.matching(batch.schema.names, r"logged_\d+"))
    logged = np.column_stack([np.maximum(1 - offers.sum(axis=1), 0), offers])
    is_unlogged = np.isnan(logged[:, :1])
    if not is_unlogged.any():
        return logged
    return np.where(is_unlogged, fitted.cross_fitted(features, *arrays.fold_keys(batch)), logged)


def predict(engine: Engine, history: Relation, propensity_fit: Relation, arms: Relation) -> Any:
    parameters = stored(engine, propensity_fit)
    read = features_read(parameters)
    fitted, shares = loads(parameters, PropensityFit, read), arm_shares(engine, arms)

    def transform(batch: pa.RecordBatch) -> pa.RecordBatch:
        propensity = of_history(batch, arrays.features(batch), fitted)
        supported = supported_arms(propensity, shares)
        columns = {name: batch[name] for name in ("client_id", "period", "arm")}
        for arm in range(len(shares)):
            columns[f"propensity_{arm}"] = propensity[:, arm]
            columns[f"supported_{arm}"] = supported[:, arm]
        return pa.record_batch(columns)

    rows = history.select(*needed_columns(history, read))
    return engine.map_batches(rows, transform, "Weighting the history")
