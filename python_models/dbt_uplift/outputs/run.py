"""A finished run, as the outputs see it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from dbt_uplift.engine import Engine


@dataclass(frozen=True)
class Run:
    """The fields after `engine` come from the model `uplift_publication`."""

    engine: Engine
    schema: str  # quoted, ready to stand before a table's name
    tables: dict[str, dict[str, Any]]  # the public ones, each with `description` and `columns`
    warehouse: str | None  # DuckDB's file; None on Spark
    folder: str | None
    use_case: str | None
    parquet: bool
    campaign: str | None
    budget: float | None
    max_clients: int | None
    holdout: float
    outcome: str
    is_conversion: bool
    offers: list[str]
    targets: list[str]  # the last one decides the audience

    @property
    def output_folder(self) -> Path:
        if self.folder:
            return Path(self.folder).expanduser().absolute()
        return (
            Path(self.warehouse or "").parent / "uplift_output" / (self.use_case or "")
        ).absolute()

    def select(self, table: str, columns: str = "*", rest: str = "") -> str:
        return f"select {columns} from {self.schema}.{table} {rest}"

    def read(self, table: str, columns: str = "*", rest: str = "") -> pa.Table:
        """An aggregate or a bounded sample, in SQL that both engines run."""
        return self.engine.collect(self.engine.query(self.select(table, columns, rest)))
