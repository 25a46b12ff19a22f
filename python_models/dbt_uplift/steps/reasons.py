"""The rows of `uplift_reasons`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from dbt_uplift.engine import Engine, Relation, fetch
from dbt_uplift.explaining.shapley import contributions
from dbt_uplift.learning.fitted import Model
from dbt_uplift.learning.storage import features_read, loads
from dbt_uplift.planning.clock import DAY, as_date
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.recipe import Feature, Recipe
from dbt_uplift.steps import arrays
from dbt_uplift.steps.decision import decided

TOP_CLIENTS = 1000
NAMED_FEATURES = 5
REMAINDER = "(the rest)"
GAIN = "coalesce(profit_uplift, uplift)"
TYPES = (
    dict.fromkeys(["offer", "feature", "value"], pa.string())
    | dict.fromkeys(["contribution", "score", "average"], pa.float64())
    | {"model_id": pa.string()}
)


@threadpool_limits.wrap(limits=1)  # DuckDB has the other cores
def reasons(
    engine: Engine,
    settings: Relation,
    brief_row: Relation,
    active_model: Relation,
    client_sample: Relation,
) -> Any:
    project, brief = Project.of(arrays.single_row(engine, settings)), decided(engine, brief_row)
    best = "coalesce(expected_profit, expected_uplift) desc, client_id"
    is_asked = brief["is_explained"] or (
        f"client_id in (select client_id from {project.relation('uplift_audience')}"
        f" order by {best} limit {TOP_CLIENTS})"
    )
    scores = project.relation("uplift_scores")
    asked = engine.collect(
        engine.query(
            f"select client_id, offer, {GAIN} as score, model_id from {scores} where {is_asked}"
        )
    )
    asked = asked.filter(pc.is_in(asked["offer"], pa.array(brief["scored_offers"], pa.string())))
    schema = pa.schema([asked.schema.field("client_id"), *TYPES.items()])
    if not (len(asked) and brief["has_same_clients"]):
        return engine.result(schema.empty_table())

    stored = arrays.single_row(engine, active_model.select("settings", "parameters"))
    recipe, read = Recipe.loads(stored["settings"]), features_read(stored["parameters"])
    names = arrays.features_at(client_sample, read)
    positions, feature_of = np.unique(list(map(arrays.feature_of, names)), return_inverse=True)
    features = [recipe.features[position] for position in positions]
    columns = ", ".join(["client_id", *names, *(feature.column for feature in features)])
    clients = engine.collect(
        engine.query(f"select {columns} from {project.relation('uplift_clients')} where {is_asked}")
    )
    sample = engine.collect(client_sample.filter("is_for_deciles").select("client_id", *names))
    model = loads(stored["parameters"], Model, read)
    shares = contributions(
        partial(model.predict, "profit_uplift" if recipe.has_revenue else "uplift"),
        arrays.features(clients),
        arrays.features(sample.sort_by("client_id")),
        feature_of,
    )

    means = fetch(engine, f"select offer, avg({GAIN}) as average from {scores} group by offer")
    averages = {row.pop("offer"): row for row in means}
    values = {row["client_id"]: (place, row) for place, row in enumerate(clients.to_pylist())}
    found: list[dict[str, Any]] = []
    for row in asked.to_pylist():
        row |= averages[row["offer"]]
        place, client = values[row["client_id"]]
        own = shares[place, :, recipe.offers.index(row["offer"])]
        found += [row | reason for reason in _largest(own, features, client, row)]
    return engine.result(pa.Table.from_pylist(found, schema))


def _largest(
    shares: np.ndarray, features: list[Feature], client: dict[str, Any], row: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    rest = row["score"] - row["average"]
    for place in np.argsort(-abs(shares), kind="stable")[:NAMED_FEATURES]:
        feature, share = features[place], float(shares[place])
        if abs(share) > 1e-5 * abs(row["score"]):  # beyond rounding
            value = _as_text(feature, client[feature.column])
            yield {"feature": feature.name, "value": value, "contribution": share}
            rest -= share
    yield {"feature": REMAINDER, "contribution": rest}


def _as_text(feature: Feature, value: str | float | None) -> str:
    if isinstance(value, float):
        return as_date(value * DAY) if feature.kind == "date" else f"{value:.12g}"
    return "(missing)" if value is None else value
