"""What evaluation needs of each past row and offer, from models that never saw the row."""

import json
from typing import Any

import numpy as np
import pyarrow as pa

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.learning.fitted import PropensityFit, Training
from dbt_uplift.learning.storage import features_read, loads
from dbt_uplift.steps import arrays, propensity
from dbt_uplift.steps.support import arm_shares, supported_arms, supported_offers


def predict(
    engine: Engine, history: Relation, fit: Relation, propensity_fit: Relation, arms: Relation
) -> Any:
    row = arrays.single_row(engine, fit)
    model_id, recipe = row["model_id"], json.loads(row["settings"])
    parameters = propensity.stored(engine, propensity_fit)
    read = features_read(row["training"], parameters)
    training = loads(row["training"], Training, read)
    fitted, shares = loads(parameters, PropensityFit, read), arm_shares(engine, arms)
    offers = len(recipe["offers"])
    truths = arrays.matching(history.columns, r"truth_\d+")
    compared = arrays.matching(history.columns, r"compared_\d+")

    def transform(batch: pa.RecordBatch) -> pa.RecordBatch:
        features = arrays.features(batch)
        chances = propensity.of_history(batch, features, fitted)
        supported = supported_arms(chances, shares)
        outcome, revenue, cost = training.nuisance(features, *arrays.fold_keys(batch))

        per_row = {
            name: batch[name]
            for name in ("client_id", "period", "is_test", "arm", "outcome", *compared)
        }
        per_row["control_propensity"] = pa.array(chances[:, 0])
        per_row["control_supported"] = pa.array(supported[:, 0])
        per_row["outcome_if_control"] = pa.array(outcome[:, 0])
        per_offer = {
            "propensity": chances[:, 1:],
            "outcome_if_offer": outcome[:, 1:],
            "truth": arrays.matrix(batch, truths),
        }
        if recipe["has_revenue"]:
            assert revenue is not None and cost is not None
            realised = arrays.column(batch, "revenue") - arrays.column(batch, "cost")
            per_row["profit"] = pa.array(realised)
            per_row["profit_if_control"] = pa.array(revenue[:, 0] - cost[:, 0])
            per_offer["profit_if_offer"] = (revenue - cost)[:, 1:]
        per_offer |= _heldout_scores(training, features, arrays.column(batch, "is_test"), recipe)

        size = len(batch) * offers
        return pa.record_batch(
            {name: arrays.for_each_offer(values, offers) for name, values in per_row.items()}
            | {name: arrays.by_offer(values, size) for name, values in per_offer.items()}
            | {
                "supported": supported_offers(supported).ravel(order="F"),
                "offer_arm": np.arange(1, offers + 1, dtype=np.int32).repeat(len(batch)),
                "model_id": arrays.labels(np.zeros(size), [model_id]),
            }
        )

    names = propensity.needed_columns(history, read)
    rows = history.select(*names, "outcome", "revenue", "cost", *truths, *compared)
    return engine.map_batches(rows, transform, "Predicting the history", offers)


def _heldout_scores(
    training: Training, features: np.ndarray, is_test: np.ndarray, recipe: dict[str, Any]
) -> dict[str, np.ndarray]:
    """Each learner's scores on the held-out rows, and NaN on the rest."""
    scores = training.heldout(features.T.compress(is_test, axis=1).T)
    chosen = scores[recipe["learners"][0]]
    heldout: dict[str, Any] = {
        "baseline": chosen.baseline[:, None],
        "expected_cost": 0 if chosen.expected_cost is None else chosen.expected_cost,
    }
    for number, learner in enumerate(recipe["learners"]):
        heldout[f"outcome_score_{number}"] = scores[learner].uplift
        if recipe["has_revenue"]:
            heldout[f"profit_score_{number}"] = scores[learner].profit_uplift

    columns = {}
    for name, values in heldout.items():
        columns[name] = np.full((len(is_test), len(recipe["offers"])), np.nan, order="F")
        columns[name][is_test] = values
    return columns
