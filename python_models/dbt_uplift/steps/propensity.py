"""Each past client's chance of being in each arm: logged if it was, and otherwise cross-fitted."""

from typing import Any

import numpy as np
import pyarrow as pa

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.learning.fitted import PropensityFit
from dbt_uplift.learning.storage import dumps, features_read, loads
from dbt_uplift.steps import arrays
from dbt_uplift.steps.support import supported_arms, supported_offers


def fit(engine: Engine, history: Relation) -> Any:
    # Imported here because executors, which only predict, load this module too.
    from dbt_uplift.learning.propensity import fit_propensity

    fitted = fit_propensity(arrays.as_sample(arrays.collect_sample(engine, history)))
    return engine.result(pa.table({"parameters": [dumps(fitted)]}))


def stored(engine: Engine, propensity_fit: Relation) -> str:
    return arrays.single_row(engine, propensity_fit)["parameters"]


def predict(engine: Engine, history: Relation, propensity_fit: Relation, arms: Relation) -> Any:
    """One row for each past row and offer."""
    parameters = stored(engine, propensity_fit)
    read = features_read(parameters)
    fitted = loads(parameters, PropensityFit, read)
    shares = np.asarray(engine.collect(arms).sort_by("arm")["share"])
    logged = arrays.matching(history.columns, r"logged_\d+")
    offers = len(logged)

    def transform(batch: pa.RecordBatch) -> pa.RecordBatch:
        chances = chances_of(batch, fitted)
        supported = supported_arms(chances, shares)
        return pa.record_batch(
            {
                "row_key": arrays.repeated(batch["row_key"], offers),
                "row_weight": arrays.repeated(batch["row_weight"], offers),
                "arm": arrays.repeated(batch["arm"], offers),
                "offer_arm": arrays.offer_arms(len(batch), offers),
                "propensity": chances[:, 1:].ravel(order="F"),
                "control_propensity": np.tile(chances[:, 0], offers),
                "supported": supported_offers(supported).ravel(order="F"),
                "control_supported": np.tile(supported[:, 0], offers),
            }
        )

    names = [*arrays.features_at(history, read), *arrays.FOLD_COLUMNS, *logged]
    rows = history.select("row_key", "row_weight", "arm", *names)
    return engine.map_batches(rows, transform, "Weighting the history", offers)


def chances_of(batch: arrays.Rows, fitted: PropensityFit) -> np.ndarray:
    of_offers = arrays.matrix(batch, arrays.matching(batch.schema.names, r"logged_\d+"))
    logged = np.column_stack([np.maximum(1 - of_offers.sum(axis=1), 0), of_offers])
    is_unlogged = np.isnan(logged[:, :1])
    if not is_unlogged.any():
        return logged
    estimated = fitted.cross_fitted(arrays.features(batch), *arrays.fold_keys(batch))
    estimated = estimated * (logged != 0)  # an offer that came later had no chance
    return np.where(is_unlogged, estimated / estimated.sum(axis=1, keepdims=True), logged)
