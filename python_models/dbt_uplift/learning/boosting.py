"""Small, regularised, early-stopped LightGBM trees on top of a starting margin."""

from typing import Any

import lightgbm
import numpy as np

from dbt_uplift.learning.forest import ARM, MAX_LEAVES, Forest, Split
from dbt_uplift.learning.formula import rounded
from dbt_uplift.learning.links import Link
from dbt_uplift.learning.rows import Rows

MIN_ROWS = 100
MAX_TREES = 300
PATIENCE = 10
MIN_GAIN_Z = 1.5
REFIT_BELOW = 5_000  # with fewer rows, those that stopped the boosting are too dear to leave out
PARAMETERS = {
    "num_leaves": MAX_LEAVES,
    "learning_rate": 0.15,
    "min_data_in_leaf": 20,
    "min_data_in_bin": 1,
    "is_enable_sparse": False,
    "cat_smooth": 20,
    "feature_pre_filter": False,
    "enable_bundle": False,
    "force_col_wise": True,  # row-wise is faster, but crashes on bins from a made-up reference
    "deterministic": True,
    "num_threads": 1,  # so that scores do not depend on the number of cores
    "verbose": -1,
}


def boost(rows: Rows, response: np.ndarray, link: Link, margin: np.ndarray) -> Forest | None:
    """Trees to add to `margin`, or None unless they gain clearly on unseen rows."""
    stops = rows.bucket % 5 == 0  # no number of folds is a multiple of 5
    if len(rows) < MIN_ROWS or not rows.features or not stops.any():
        return None
    if stops.all() or np.ptp(response[~stops]) == 0:
        return None
    matrix = to_matrix(rows)
    weight = rows.weight / rows.weight.mean()
    categorical = [i for i, feature in enumerate(rows.features) if feature.is_categorical]
    curvature = np.average(link.slopes(response, margin)[1], weights=weight)
    parameters = PARAMETERS | {"objective": link.objective, "lambda_l2": 30 * curvature}

    # The codes are bins already: a list of them saves LightGBM from sorting the rows to find some.
    every_code = np.arange(256.0)[:, None] % (matrix.max(axis=0) + 1)
    reference = lightgbm.Dataset(every_code, categorical_feature=categorical, params=parameters)

    def dataset(chosen: np.ndarray) -> lightgbm.Dataset:
        return lightgbm.Dataset(
            matrix[chosen],
            response[chosen],
            weight=weight[chosen],
            init_score=margin[chosen],
            categorical_feature=categorical,
            reference=reference,
            params=parameters,
        )

    booster = lightgbm.train(
        parameters,
        dataset(~stops),
        MAX_TREES,
        valid_sets=[dataset(stops)],
        callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
        keep_training_booster=True,
    )
    boosted = margin[stops] + booster.predict(matrix[stops], raw_score=True, num_threads=1)
    losses = link.loss(response[stops], margin[stops]), link.loss(response[stops], boosted)
    gain = weight[stops] * (losses[0] - losses[1])
    if gain.sum() <= MIN_GAIN_Z * gain.std() * np.sqrt(len(gain)):
        return None
    if len(rows) < REFIT_BELOW:
        everything = dataset(np.ones_like(stops))
        booster = lightgbm.train(parameters, everything, booster.best_iteration)
    return to_forest(booster, rows)


def to_matrix(rows: Rows) -> np.ndarray:
    """The codes, then an indicator of each arm."""
    arms = rows.arm == np.arange(rows.n_arms if rows.n_arms > 2 else rows.n_arms - 1)[:, None]
    return np.concatenate([rows.codes, arms]).T.astype(np.float32, order="C")


def to_forest(booster: lightgbm.Booster, rows: Rows) -> Forest:
    used: dict[int, int] = {}

    def walk(node: dict[str, Any], splits: list[Split], leaves: list[float]) -> None:
        if "leaf_value" in node:
            leaves.append(node["leaf_value"])
            return
        first = len(leaves)
        walk(node["left_child"], splits, leaves)
        left_leaves = (1 << len(leaves)) - (1 << first)
        feature, threshold = node["split_feature"], node["threshold"]
        if feature >= len(rows.features):
            others = set(range(rows.n_arms)) - {feature - len(rows.features)}
            splits.append((ARM, tuple(sorted(others)), left_leaves))
        else:
            by_level = node["decision_type"] == "=="
            left = tuple(map(int, str(threshold).split("||"))) if by_level else int(threshold)
            splits.append((used.setdefault(feature, len(used)), left, left_leaves))
        walk(node["right_child"], splits, leaves)

    trees = booster.dump_model()["tree_info"]
    all_splits, all_leaves = [], np.zeros((len(trees), MAX_LEAVES))
    for tree, values in zip(trees, all_leaves, strict=True):
        splits: list[Split] = []
        leaves: list[float] = []
        walk(tree["tree_structure"], splits, leaves)
        all_splits.append(tuple(splits))
        values[: len(leaves)] = leaves
    columns = tuple(rows.features[feature].column for feature in used)
    return Forest(columns, rows.n_arms, tuple(all_splits), rounded(all_leaves))
