"""The stored table `strengths`: for each offer and target, the strongest confounder that we see."""

import numpy as np
import pyarrow as pa

from dbt_uplift.learning.fitted import Training
from dbt_uplift.learning.strengths import Design
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.steps import arrays
from dbt_uplift.steps.diagnostics import as_stored
from dbt_uplift.steps.predictions import by_target

MOST_ROWS = 10_000
COLUMNS = {"offer_arm": "int", "target": "string", "feature": "string"}
COLUMNS |= {"outcome_share": "double", "treatment_share": "double", "is_logged": "string"}


def strengths(rows: pa.Table, recipe: Recipe, training: Training, read: list[int]) -> str:
    """`rows` are the training sample, any prefix of which is a fair one."""
    is_logged = not rows["logged_1"].null_count
    rows = rows.slice(0, MOST_ROWS)
    sample, names = arrays.as_sample(rows), arrays.feature_names(rows.schema.names)
    feature_of = np.array([arrays.feature_of(names[index]) for index in read])
    design = Design.of(
        sample.features[:, read], feature_of, sample.categorical[read], sample.weight
    )
    chances = arrays.matrix(rows, arrays.matching(rows.schema.names, r"propensity_\d+"))
    on_treatment = design.treatment_shares(chances)

    found: list[tuple[object, ...]] = []
    for target, (observed, expected) in by_target(training, recipe, rows, sample.features).items():
        on_outcome = design.outcome_shares(observed, expected, sample.arm)
        for offer in range(len(recipe.offers)):
            shares = [
                (recipe.features[n].name, float(on_outcome[n][offer]), float(each[offer]))
                for n, each in on_treatment.items()
            ]
            # By the bias that it would cause. If the campaign was random, by the outcome alone.
            strongest = max(
                shares, key=lambda s: s[1] * (s[2] + 1e-6) / (1 - s[2]), default=(None, 0, 0)
            )
            found.append((offer + 1, target, *strongest, is_logged))
    return as_stored(COLUMNS, found)
