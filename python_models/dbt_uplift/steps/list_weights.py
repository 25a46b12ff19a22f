"""The rows of `uplift_list_weights`."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.learning.shift import effective_rows, has_shifted, shift_between
from dbt_uplift.steps import arrays
from dbt_uplift.steps.diagnostics import stored_table

LEAST_CLIENTS = 30
LEAST_COVERED = 0.9
LEAST_EFFECTIVE_ROWS = 200
SCHEMA = pa.schema({"row_key": pa.int64(), "weight": pa.float64(), "reason": pa.string()})


def list_weights(
    engine: Engine,
    active_model: Relation,
    dr_scores: Relation,
    client_sample: Relation,
    sample_options: Relation,
) -> Any:
    """A weight for each held-out row. Or one row with no key: a weight for all, or why none."""

    def for_every_row(weight: float, reason: str | None = None) -> Any:
        return engine.result(pa.Table.from_pylist([{"weight": weight, "reason": reason}], SCHEMA))

    diagnostics = arrays.single_row(engine, active_model.select("diagnostics"))["diagnostics"]
    names = [row["column_name"] for row in stored_table(diagnostics, "ranges")]
    supported = engine.collect(sample_options.filter("supported").select("client_id"))["client_id"]
    clients = engine.collect(client_sample.select("client_id", *names))
    clients = clients.filter(pc.is_in(clients["client_id"], supported))
    if len(clients) < LEAST_CLIENTS:
        return for_every_row(
            0, f"The list has under {LEAST_CLIENTS} eligible, supported clients to judge it by."
        )

    heldout = engine.collect(
        dr_scores.filter("features is not null").select("row_key", "row_weight", "features")
    )
    if not names or not len(heldout):
        return for_every_row(1)
    past = np.asarray(pc.list_flatten(heldout["features"]), np.float32).reshape(-1, len(names))
    own, listed = arrays.column(heldout, "row_weight"), arrays.features(clients)
    if not has_shifted(past, own, listed):
        return for_every_row(1)

    shift = shift_between(past, own, listed, arrays.categorical(names))
    if shift.covered < LEAST_COVERED or effective_rows(own * shift.weights) < LEAST_EFFECTIVE_ROWS:
        return for_every_row(
            0,
            "The history holds too few clients like this list's. See uplift_drift.",
        )
    columns = [heldout["row_key"], shift.weights, pa.nulls(len(past), pa.string())]
    return engine.result(pa.table(columns, schema=SCHEMA))
