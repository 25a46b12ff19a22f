"""Between the Arrow columns that the SQL models make and the NumPy arrays of the learners."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.learning.data import Sample

type Rows = pa.Table | pa.RecordBatch

SAMPLE_COLUMNS = ["client_id", "client_hash", "period", "period_group", "arm", "bucket", "is_test"]
FOLD_COLUMNS = ["period_group", "bucket", "is_test"]


def matching(names: Iterable[str], pattern: str) -> list[str]:
    return [name for name in names if re.fullmatch(pattern, name)]


def feature_names(names: Iterable[str]) -> list[str]:
    return matching(names, r"[xc]_f_.*")


def feature_of(name: str) -> int:
    """The position in the recipe of the feature that a model's column encodes."""
    return int(name.split("_")[2])


def categorical(names: Iterable[str]) -> np.ndarray:
    return np.array([name[0] == "c" for name in names])


def features_at(relation: Relation, positions: Iterable[int]) -> list[str]:
    """Of wide data, a model reads few features, and only those are worth fetching."""
    names = feature_names(relation.columns)
    return [names[position] for position in positions]


def column(rows: Rows, name: str) -> np.ndarray:
    return np.asarray(rows[name])


def matrix(rows: Rows, names: Sequence[str], dtype: type = np.float64) -> np.ndarray:
    """The columns side by side, with NULL as NaN."""
    values: np.ndarray = np.empty((len(rows), len(names)), dtype, order="F")
    for index, name in enumerate(names):
        values[:, index] = column(rows, name)
    return values


def features(rows: Rows) -> np.ndarray:
    largest = np.finfo(np.float32).max
    with np.errstate(over="ignore"):
        values = matrix(rows, feature_names(rows.schema.names), np.float32)
    return values.clip(-largest, largest, out=values)


def fold_keys(rows: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What a cross-fit needs to find the model that never saw each row."""
    return column(rows, "period_group"), column(rows, "bucket"), column(rows, "is_test")


def collect_sample(engine: Engine, relation: Relation, also: Sequence[str] = ()) -> pa.Table:
    """The training sample, in an order that depends on neither the input's nor the engine's."""
    names = [*feature_names(relation.columns), *SAMPLE_COLUMNS, "weight", "row_weight", *also]
    rows = engine.collect(relation.filter("weight is not null").select(*names))
    keys = {
        # Sampling kept the hashes below 1 / weight, so this is uniform in every stratum.
        "draw": column(rows, "client_hash") * column(rows, "weight"),
        "id": rows["client_id"].cast(pa.string()),
        "period": rows["period"],
    }
    return rows.take(pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]))


def chunks(batches: Iterable[pa.RecordBatch], size: int) -> Iterator[pa.Table]:
    """The same rows, cut at the same places whatever the engine's batches."""
    rest = None
    for batch in batches:
        rest = pa.Table.from_batches([*(rest.to_batches() if rest else []), batch])
        while len(rest) >= size:
            yield rest.slice(0, size)
            rest = rest.slice(size)
    if rest:
        yield rest


def as_sample(rows: pa.Table) -> Sample:
    period, bucket, is_test = fold_keys(rows)
    return Sample(
        features=features(rows),
        categorical=categorical(feature_names(rows.schema.names)),
        arm=column(rows, "arm"),
        weight=matrix(rows, matching(rows.schema.names, "(row_)?weight")).prod(axis=1),
        bucket=bucket,
        is_test=is_test,
        period=period,
    )


def single_row(engine: Engine, relation: Relation) -> dict[str, Any]:
    return engine.collect(relation).to_pylist()[0]


def labels(codes: np.ndarray, names: Sequence[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int8), pa.array(names, pa.string()))


def by_offer(values: np.ndarray | None, size: int) -> pa.Array:
    """An (n, K) array as one column, offer after offer. What is absent or not finite is NULL."""
    if values is None:
        return pa.nulls(size, pa.float64())
    flat = values.ravel(order="F").astype(np.float64, copy=False)
    finite = np.isfinite(flat)
    return pa.array(flat, mask=None if finite.all() else ~finite)


def repeated(values: pa.Array, times: int) -> pa.Array:
    return values if times == 1 else pa.concat_arrays([values] * times)


def offer_arms(rows: int, offers: int) -> np.ndarray:
    return np.arange(1, offers + 1, dtype=np.int32).repeat(rows)
