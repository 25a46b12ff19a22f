"""The weekly job's files: the demo campaign with ten features, two of them text."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.demo import demo
from benchmarks.harness import CACHE
from benchmarks.simulation import Scenario
from benchmarks.size import sized

MILLION = sized(1_000_000, 2_000)


def history(millions: int) -> Path:
    parts = (demo(seed, MILLION, 1).history for seed in range(millions))
    return _saved(f"history_{millions}m", parts)


def clients(millions: int) -> Path:
    parts = (million_clients(index).clients for index in range(millions))
    return _saved(f"clients_{millions}m", parts)


def million_clients(index: int) -> Scenario:
    return demo(500 + index, 1, MILLION)


def _saved(name: str, parts: Iterator[pd.DataFrame]) -> Path:
    path = CACHE / f"{name}.parquet"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        tables = (_as_table(part, index * MILLION) for index, part in enumerate(parts))
        first = next(tables)
        with pq.ParquetWriter(path.with_suffix(".draft"), first.schema) as writer:
            for table in chain([first], tables):
                writer.write_table(table, row_group_size=125_000)
        path.with_suffix(".draft").replace(path)
    return path


def _as_table(part: pd.DataFrame, first_id: int) -> pa.Table:
    tiers = part.dest_tier.map({"tier1": 1, "tier2": 2, "tier3": 3})
    part = part.assign(dest_tier=tiers, client_id=np.arange(first_id, first_id + len(part)))
    return pa.Table.from_pandas(part, preserve_index=False)
