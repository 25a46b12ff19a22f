"""Training, and the row that `uplift_models` keeps of it."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from dbt_uplift import __version__
from dbt_uplift.engine import Engine, Relation, log
from dbt_uplift.learning.data import Campaign
from dbt_uplift.learning.fitted import Model, PropensityFit, Training
from dbt_uplift.learning.harms import net_of_harms
from dbt_uplift.learning.ranges import trusted_range
from dbt_uplift.learning.storage import dumps, features_read, loads
from dbt_uplift.learning.training import train
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.registry import FORMAT, model_id
from dbt_uplift.steps import arrays, propensity
from dbt_uplift.steps.decision import decided
from dbt_uplift.steps.diagnostics import as_stored
from dbt_uplift.steps.strengths import strengths

ENCODING_COLUMNS = {"column_name": "string", "encoding": "string", "level": "string", "code": "int"}
CHUNK_ROWS, CHUNK_CELLS = 65_536, 4_000_000


def fit(
    engine: Engine,
    plan: Relation,
    history: Relation,
    arms: Relation,
    training_set: Relation,
    propensity_fit: Relation,
    encodings: Relation,
) -> Any:
    recipe = Recipe.loads(json.dumps(decided(engine, plan)["recipe"]))
    learner = recipe.learners[0]
    rows = _collect(engine, training_set, recipe)
    propensities, targets = _by_arm(recipe)
    campaign = _campaign(rows, recipe, arrays.matrix(rows, propensities))
    if recipe.has_money and recipe.is_conversion:
        campaign = replace(campaign, ipc_targets=arrays.matrix(rows, targets))
    fold = arrays.column(rows, "fold") if recipe.judges_every_row else None
    given = propensity.stored(engine, propensity_fit)
    chances = loads(given, PropensityFit)

    # In a few large clusters, more rows would only teach the clusters' own luck.
    is_sample = len(rows) < np.sum(arrays.column(engine.collect(arms), "row_count"))
    streams = is_sample and not (recipe.cluster and recipe.judges_every_row)
    periods = _periods(rows, recipe)

    def fit_to(sample: Campaign, column: str, learners: list[str]) -> Training:
        whole = _whole(engine, history, recipe, chances, column) if streams else None
        return train(sample, chances.model, learners[0], learners[1:], log, fold, periods, whole)

    training = fit_to(campaign, "outcome", recipe.learners)
    harms = [
        fit_to(_of_harm(campaign, arrays.column(rows, name)), name, [learner])
        for name in _harms(recipe)
    ]
    training = net_of_harms(training, harms, recipe.harm_costs)
    fitted = dumps(training)
    read = features_read(fitted)

    names = arrays.feature_names(training_set.columns)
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
        "model_id": model_id(model),
        "format_version": pa.scalar(FORMAT, pa.int32()),
        "package_version": __version__,
        "learner": learner,
        "blend": json.dumps(blend),
        "ranges": _ranges(training.model, campaign, names, read),
        "strengths": strengths(rows, recipe, training, sorted({*read, *features_read(given)})),
        "training": fitted,
    }
    return engine.result(pa.table({name: [value] for name, value in row.items()}))


def _by_arm(recipe: Recipe) -> tuple[list[str], list[str]]:
    """The columns of the propensities and of the IPC targets."""
    arms = range(len(recipe.offers) + 1)
    return [f"propensity_{arm}" for arm in arms], [f"z_{arm}" for arm in arms[1:]]


def _harms(recipe: Recipe) -> list[str]:
    return [f"harm_{place}" for place in range(len(recipe.harms))]


def _of_harm(campaign: Campaign, harm: np.ndarray) -> Campaign:
    is_flag = bool(np.isin(harm, (0, 1)).all())
    return replace(
        campaign, outcome=harm, is_conversion=is_flag, revenue=None, cost=None, ipc_targets=None
    )


def _collect(engine: Engine, training_set: Relation, recipe: Recipe) -> pa.Table:
    propensities, targets = _by_arm(recipe)
    names = ["fold", "is_scored_period", "outcome", "revenue", "cost", *propensities, *targets]
    return arrays.collect_sample(engine, training_set, [*names, "logged_1", *_harms(recipe)])


def _periods(rows: pa.Table, recipe: Recipe) -> tuple[tuple[float, float], ...]:
    """Those that the scores are a mean of, with their shares."""
    if recipe.periods == "one":
        return ()
    scored = rows.filter(rows["is_scored_period"])
    if not len(scored):  # a period so short that the sample missed it
        return ()
    weights = arrays.column(scored, "weight") * arrays.column(scored, "row_weight")
    shares = np.bincount(arrays.column(scored, "period_group"), weights) / weights.sum()
    return tuple((period, share) for period, share in enumerate(shares.tolist()) if share)


def _whole(
    engine: Engine, history: Relation, recipe: Recipe, chances: PropensityFit, column: str
) -> Iterator[Campaign]:
    """Every row, with the outcome or a harm as the `column` to learn."""
    names = [*arrays.feature_names(history.columns), *arrays.SAMPLE_COLUMNS, "row_weight"]
    names += ["outcome", "revenue", "cost", *arrays.matching(history.columns, r"(logged|harm)_\d+")]
    batches = engine.in_order(history.select(*names), ["client_hash", "client_id", "period"])
    for rows in arrays.chunks(batches, min(CHUNK_ROWS, CHUNK_CELLS // len(names))):
        campaign = _campaign(rows, recipe, propensity.chances_of(rows, chances))
        yield replace(campaign, outcome=arrays.column(rows, column))


def _campaign(rows: pa.Table, recipe: Recipe, propensities: np.ndarray) -> Campaign:
    return Campaign(
        **vars(arrays.as_sample(rows)),
        outcome=arrays.column(rows, "outcome"),
        is_conversion=recipe.is_conversion,
        propensity=propensities,
        revenue=arrays.column(rows, "revenue") if recipe.has_money else None,
        cost=arrays.column(rows, "cost") if recipe.has_money else None,
        ipc_targets=None,
    )


def _encodings(table: pa.Table) -> str:
    rows = ([row[name] for name in ENCODING_COLUMNS] for row in table.to_pylist())
    return as_stored(ENCODING_COLUMNS, sorted(rows))


def _ranges(model: Model, campaign: Campaign, names: list[str], read: list[int]) -> str:
    """A row for each feature that any fit reads. Only a number that drives the scores has ends."""

    def ends(index: int) -> tuple[float, float] | None:
        is_number = re.fullmatch(r"x_f_\d+", names[index])
        return trusted_range(model, campaign.features, index) if is_number else None

    rows = ([names[index], *(ends(index) or (None, None))] for index in read)
    return as_stored({"column_name": "string", "low": "double", "high": "double"}, rows)
