"""What evaluation needs of each past row, offer and target, from models that never saw the row."""

from typing import Any

import numpy as np
import pyarrow as pa

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.learning.fitted import Training
from dbt_uplift.learning.storage import features_read, loads
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.steps import arrays


def predict(engine: Engine, history: Relation, fit: Relation) -> Any:
    row = arrays.single_row(engine, fit)
    recipe, read = Recipe.loads(row["settings"]), features_read(row["training"])
    training = loads(row["training"], Training, read)
    truths = arrays.matching(history.columns, r"truth_\d+")
    compared = arrays.matching(history.columns, r"compared_\d+")
    offers = len(recipe.offers)

    def transform(batch: pa.RecordBatch) -> pa.RecordBatch:
        features, is_test = arrays.features(batch), arrays.column(batch, "is_test")
        size, is_heldout = len(batch) * offers, np.tile(is_test, offers)
        outcome, revenue, cost = training.nuisance(features, *arrays.fold_keys(batch))
        scores = training.heldout(features.T.compress(is_test, axis=1).T)
        learners = [scores[learner] for learner in recipe.learners]
        own_scores = [arrays.column(batch, name)[is_test, None] for name in compared]

        def on_heldout(values: Any) -> pa.Array:
            everywhere = np.full((len(batch), offers), np.nan, order="F")
            everywhere[is_test] = values
            return arrays.by_offer(everywhere, size)

        paid = learners[0].expected_cost
        shared = {
            name: arrays.repeated(batch[name], offers)
            for name in ("row_key", "unit_key", "is_test")
        } | {
            "offer_arm": arrays.offer_arms(len(batch), offers),
            "baseline": on_heldout(learners[0].baseline[:, None]),
            "expected_cost": on_heldout(0 if paid is None else paid),
        }

        def of_target(
            target: str, observed: np.ndarray, expected: np.ndarray, ranked: list[Any], truth: Any
        ) -> pa.RecordBatch:
            return pa.record_batch(
                shared
                | {
                    "target": arrays.labels(
                        np.full(size, recipe.targets.index(target)), recipe.targets
                    ),
                    "observed": np.tile(observed, offers),
                    "if_offer": arrays.by_offer(expected[:, 1:], size),
                    "if_control": np.tile(expected[:, 0], offers),
                    "truth": on_heldout(truth),
                    "scores": _lists([*ranked, *own_scores], offers, is_heldout),
                }
            )

        truth = arrays.matrix(batch, truths)[is_test]
        uplifts = [learner.uplift for learner in learners]
        parts = [of_target("outcome", arrays.column(batch, "outcome"), outcome, uplifts, truth)]
        if recipe.has_revenue:
            assert revenue is not None and cost is not None
            profit = arrays.column(batch, "revenue") - arrays.column(batch, "cost")
            gains = [learner.profit_uplift for learner in learners]
            parts.append(of_target("profit", profit, revenue - cost, gains, np.nan))
        return pa.concat_batches(parts)

    names = [*arrays.features_at(history, read), *arrays.FOLD_COLUMNS, *truths, *compared]
    rows = history.select("row_key", "unit_key", "outcome", "revenue", "cost", *names)
    return engine.map_batches(
        rows, transform, "Predicting the history", offers * len(recipe.targets)
    )


def _lists(scores: list[np.ndarray], offers: int, is_heldout: np.ndarray) -> pa.Array:
    """Each ranking's score as one list for a held-out row and offer, and an empty one otherwise."""
    by_ranking = np.array([np.broadcast_to(each, (len(each), offers)) for each in scores])
    values = arrays.by_offer(by_ranking, by_ranking.size)
    ends = np.append(0, is_heldout.cumsum() * len(scores)).astype(np.int32)
    return pa.ListArray.from_arrays(ends, values)
