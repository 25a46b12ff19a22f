"""The few verbs that differ between DuckDB and Spark. Everything else sees only Arrow."""

import gc
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, Protocol

import pyarrow as pa
from dbt.adapters.events.logging import AdapterLogger
from threadpoolctl import threadpool_limits

from dbt_uplift.sql import DUCKDB, SPARK, Dialect

Relation = Any  # what `dbt.ref` returns: a DuckDB relation or a Spark DataFrame
Transform = Callable[[pa.RecordBatch], pa.RecordBatch]

BATCH_CELLS = 2_000_000
BATCH_ROWS = 122_880  # of a result: one of DuckDB's row groups
SPARK_DRIVER_CELLS = 60_000_000  # well within the 1 GB that Spark collects by default
PROGRESS_SECONDS = 10

log: Callable[[str], None] = AdapterLogger("Uplift").info

# dbt's manifest lives as long as the run, and collecting garbage through it costs a second.
gc.freeze()


class Engine(Protocol):
    dialect: Dialect

    def query(self, sql: str) -> Relation: ...

    def types(self, relation: Relation) -> dict[str, str]:
        """Each column's type, by the engine's name for it."""

    def batches(self, relation: Relation) -> pa.RecordBatchReader:
        """The rows, streamed to this process."""

    def in_order(self, relation: Relation, keys: list[str]) -> Iterable[pa.RecordBatch]:
        """The rows, sorted and streamed to this process: on Spark, only the first."""

    def collect(self, relation: Relation) -> pa.Table:
        """The rows in memory: for aggregates and bounded samples only."""

    def map_batches(
        self, relation: Relation, transform: Transform, activity: str, rows_each: int = 1
    ) -> Any:
        """A model's result, made batch by batch wherever the rows are. A row gives `rows_each`."""

    def result(self, table: pa.Table) -> Any:
        """A small table as a model's result."""


def engine_for(session: Any) -> Engine:
    return Spark(session) if hasattr(session, "createDataFrame") else DuckDB(session)


def fetch(engine: Engine, sql: str) -> list[dict[str, Any]]:
    return engine.collect(engine.query(sql)).to_pylist()


class DuckDB:
    dialect = DUCKDB

    def __init__(self, session: Any) -> None:
        self.session = session
        # A host's pre-hook may have left a result unread, which blocks the connection.
        session.execute("select 1").fetchall()

    def query(self, sql: str) -> Relation:
        return self.session.sql(sql)

    def types(self, relation: Relation) -> dict[str, str]:
        return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def batches(self, relation: Relation, most_rows: int = BATCH_ROWS) -> pa.RecordBatchReader:
        # An open reader blocks its connection, so it gets one of its own.
        rows = self.session.cursor().sql(relation.sql_query())
        return rows.to_arrow_reader(min(BATCH_CELLS // len(relation.columns), most_rows))

    def in_order(self, relation: Relation, keys: list[str]) -> Iterable[pa.RecordBatch]:
        return self.batches(relation.sort(*keys))

    def collect(self, relation: Relation) -> pa.Table:
        return relation.to_arrow_table()

    def map_batches(
        self, relation: Relation, transform: Transform, activity: str, rows_each: int = 1
    ) -> Any:
        reader = self.batches(relation, BATCH_ROWS // rows_each)
        results = _in_parallel(transform, _with_progress(reader, activity))
        schema = _schema_of(transform, reader.schema)
        return self._relation(pa.RecordBatchReader.from_batches(schema, results))

    def result(self, table: pa.Table) -> Any:
        return self._relation(table.to_reader())

    def _relation(self, reader: pa.RecordBatchReader) -> Relation:
        """dbt writes a bare reader on a second cursor, which a pre-hook's transaction can't see."""
        return self.session.from_arrow(reader)


class Spark:
    dialect = SPARK

    def __init__(self, session: Any) -> None:
        self.session = session

    def query(self, sql: str) -> Relation:
        return self.session.sql(sql)

    def types(self, relation: Relation) -> dict[str, str]:
        return dict(relation.dtypes)

    def batches(self, relation: Relation) -> pa.RecordBatchReader:
        schema = self.collect(relation.limit(0)).schema
        rows = (row.asDict() for row in relation.toLocalIterator())
        chunks = iter(lambda: list(islice(rows, 50_000)), [])
        return pa.RecordBatchReader.from_batches(
            schema, (pa.RecordBatch.from_pylist(chunk, schema) for chunk in chunks)
        )

    def in_order(self, relation: Relation, keys: list[str]) -> Iterable[pa.RecordBatch]:
        most_rows = SPARK_DRIVER_CELLS // len(relation.columns)
        return self.collect(relation.sort(*keys).limit(most_rows)).to_batches()

    def collect(self, relation: Relation) -> pa.Table:
        return relation.toArrow()

    def map_batches(
        self, relation: Relation, transform: Transform, activity: str, rows_each: int = 1
    ) -> Any:
        from pyspark.sql.pandas.types import from_arrow_schema

        log(activity)
        schema = pa.schema(
            (field.name, pa.string() if pa.types.is_dictionary(field.type) else field.type)
            for field in _schema_of(transform, self.collect(relation.limit(0)).schema)
        )
        return relation.mapInArrow(
            lambda batches: (transform(batch).cast(schema) for batch in batches),
            from_arrow_schema(schema),
        )

    def result(self, table: pa.Table) -> Any:
        from pyspark.sql.pandas.types import from_arrow_schema

        return self.session.createDataFrame(table, from_arrow_schema(table.schema))


def _schema_of(transform: Transform, source: pa.Schema) -> pa.Schema:
    return transform(pa.RecordBatch.from_pylist([], source)).schema


def _in_parallel(
    transform: Transform, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Keep every core busy, yet read only as far ahead as that takes."""
    workers = min(os.cpu_count() or 1, 8)
    with threadpool_limits(1), ThreadPoolExecutor(workers) as pool:
        yield from pool.map(transform, batches, buffersize=workers)


def _with_progress(batches: Iterable[pa.RecordBatch], activity: str) -> Iterator[pa.RecordBatch]:
    rows, reported = 0, time.monotonic()
    for batch in batches:
        yield batch
        rows += len(batch)
        if time.monotonic() - reported > PROGRESS_SECONDS:
            log(f"{activity}: {rows:,} rows so far")
            reported = time.monotonic()
