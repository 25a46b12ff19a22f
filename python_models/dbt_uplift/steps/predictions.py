"""What evaluation needs of each past row, offer and target, from models that never saw the row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.learning.fitted import Training
from dbt_uplift.learning.storage import features_read, loads
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.steps import arrays
from dbt_uplift.steps.support import supported_arms, supported_offers

CARRIED = ["row_key", "unit_key", "row_weight", "is_scored_period"]
# Of the held-out rows whose features are kept, to weigh them like a later list of clients.
MOST_KEPT_ROWS, MOST_KEPT_CELLS = 100_000, 3_000_000


def predict(engine: Engine, history: Relation, fit: Relation, arms: Relation) -> Any:
    row, sizes = arrays.single_row(engine, fit), engine.collect(arms).sort_by("arm")
    recipe, read = Recipe.loads(row["settings"]), features_read(row["training"])
    training = loads(row["training"], Training, read)
    heldout = np.sum(sizes["row_count" if recipe.judges_every_row else "test_rows"].to_numpy())
    kept_share = min(MOST_KEPT_ROWS, MOST_KEPT_CELLS / max(len(read), 1)) / heldout
    predictor = Predictor(training, recipe, np.asarray(sizes["share"]), kept_share)

    names = [*CARRIED, "client_hash", "fold", "outcome", "revenue", "cost"]
    names += [*arrays.features_at(history, read), *arrays.FOLD_COLUMNS]
    names += arrays.matching(history.columns, r"(truth|compared|harm)_\d+")
    rows_each = len(recipe.offers) * (len(recipe.targets) + len(recipe.harms))
    return engine.map_batches(
        history.select(*names), predictor, "Predicting the history", rows_each
    )


def by_target(
    training: Training, recipe: Recipe, rows: arrays.Rows, features: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """What was observed, and what fits that never saw the row expect in each arm."""
    period, bucket, is_test = arrays.fold_keys(rows)
    if recipe.judges_every_row:
        bucket, is_test = arrays.column(rows, "fold"), np.zeros_like(is_test)
    keys = period, bucket, is_test
    outcome, revenue, cost = training.nuisance(features, *keys)
    targets = {"outcome": (arrays.column(rows, "outcome"), outcome)}
    harms = {
        harm.name: (arrays.column(rows, f"harm_{place}"), fit.predict(features, *keys)[0])
        for place, (harm, fit) in enumerate(zip(recipe.harms, training.harm_fits, strict=True))
    }
    if recipe.has_revenue and revenue is not None and cost is not None:
        profit, net = arrays.column(rows, "revenue") - arrays.column(rows, "cost"), revenue - cost
        for (observed, expected), price in zip(harms.values(), recipe.harm_costs, strict=True):
            profit, net = profit - price * observed, net - price * expected
        targets["profit"] = profit, net
    return targets | harms


@dataclass(frozen=True)
class Predictor:
    training: Training
    recipe: Recipe
    arm_shares: np.ndarray
    kept_share: float

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        features, offers = arrays.features(batch), len(self.recipe.offers)
        fold = np.where(arrays.column(batch, "is_test"), 0, -1)  # of a held-out row
        if self.recipe.judges_every_row:
            fold = arrays.column(batch, "fold")
        heldout = self._heldout(batch, features, fold)
        size, is_heldout = len(batch) * offers, np.tile(fold >= 0, offers)

        shared = {
            **{name: arrays.repeated(batch[name], offers) for name in CARRIED},
            "fold": pa.array(np.tile(fold, offers), pa.int32(), mask=~is_heldout),
            "offer_arm": arrays.offer_arms(len(batch), offers),
            "reachable": heldout["reachable"].ravel(order="F") > 0,
            "baseline": arrays.by_offer(heldout["baseline"], size),
            "expected_cost": arrays.by_offer(heldout["expected_cost"], size),
        }
        targets = by_target(self.training, self.recipe, batch, features)
        truth = arrays.matrix(batch, arrays.matching(batch.schema.names, r"truth_\d+"))
        keeps_features = np.zeros(size, bool)
        keeps_features[: len(batch)] = (heldout["reachable"] > 0).any(axis=1) & (
            arrays.column(batch, "client_hash") < self.kept_share * 2**32
        )
        parts = []
        for number, (target, (observed, expected)) in enumerate(targets.items()):
            kept = keeps_features & (number == 0)
            ranked = (
                heldout[target]
                if target in self.recipe.targets
                else np.empty((len(batch), offers, 0))
            )
            scores = ranked.transpose(1, 0, 2).reshape(size, ranked.shape[2])
            columns = {
                "target": arrays.labels(np.full(size, number), list(targets)),
                "observed": np.tile(observed, offers),
                "if_offer": arrays.by_offer(expected[:, 1:], size),
                "if_control": np.tile(expected[:, 0], offers),
                "truth": arrays.by_offer(truth if target == "outcome" else None, size),
                "scores": _lists(scores[is_heldout], is_heldout),
                "features": _lists(features[kept[: len(batch)]], kept),
            }
            parts.append(pa.record_batch(shared | columns))
        return pa.concat_batches(parts)

    def _heldout(
        self, batch: pa.RecordBatch, features: np.ndarray, fold: np.ndarray
    ) -> dict[str, np.ndarray]:
        """By row and offer, and NaN unless held out. A target has each ranking's scores."""
        shape, learners = (len(batch), len(self.recipe.offers)), self.recipe.learners
        compared = arrays.matrix(batch, arrays.matching(batch.schema.names, r"compared_\d+"))
        found = {
            name: np.full(shape, np.nan) for name in ("reachable", "baseline", "expected_cost")
        }
        for target in self.recipe.targets:
            found[target] = np.full((*shape, len(learners) + compared.shape[1]), np.nan)
            found[target][:, :, len(learners) :] = compared[:, None]

        for number in range(len(self.training.heldout_models)):
            rows = np.flatnonzero(fold == number)
            scores = self.training.heldout(features.T.take(rows, axis=1).T, number)
            chosen = scores[learners[0]]
            found["reachable"][rows] = supported_offers(
                supported_arms(chosen.propensity, self.arm_shares)
            )
            found["baseline"][rows] = (
                self.recipe.offset + self.recipe.sign * chosen.baseline[:, None]
            )
            found["expected_cost"][rows] = (
                0 if chosen.expected_cost is None else chosen.expected_cost
            )
            for position, learner in enumerate(learners):
                found["outcome"][rows, :, position] = scores[learner].uplift
                if self.recipe.has_revenue:
                    found["profit"][rows, :, position] = scores[learner].profit_uplift
        return found


def _lists(values: np.ndarray, has_list: np.ndarray) -> pa.Array:
    """A list for each row of `values`, at the places that have one, and NULL at the others."""
    ends = np.append(0, has_list.cumsum() * values.shape[1]).astype(np.int32)
    flat = pa.array(values.ravel(), mask=np.isnan(values.ravel()))
    return pa.ListArray.from_arrays(ends, flat, mask=pa.array(~has_list))
