"""The same features by hand and with Featuretools: `python events.py NAME FOLDER MEMORY`.

Each writes them to the folder, and the seconds that this took, without its imports.
"""

import sys
import time
from pathlib import Path

AS_OF = "2026-07-01 10:00:00"
WINDOWS = [7, 30, 90, 365]
DEPARTMENTS = ["food", "home", "fashion", "toys", "garden"]


def by_hand(folder: Path, memory: str, sorts: bool) -> float:
    import duckdb

    order = "order by client_id" if sorts else ""

    def within(days: int) -> str:
        return f"e.happened_at >= m.as_of - interval {days} day"

    def totals(feed: str, more: list[str]) -> str:
        columns = [
            f"date_diff('day', min(e.happened_at), m.as_of) as {feed}_days_since_first",
            f"date_diff('day', max(e.happened_at), m.as_of) as {feed}_days_since_last",
            *(f"count(*) filter ({within(days)}) as {feed}_count_{days}d" for days in WINDOWS),
            f"{feed}_count_30d - {feed}_count_90d / 3 as {feed}_trend",
        ]
        return f"""select m.client_id, m.as_of, {", ".join(columns + more)}
            from moments m join (from '{folder}/{feed}.parquet' {order}) e
            on e.client_id = m.client_id and e.happened_at < m.as_of
            group by m.client_id, m.as_of"""

    of_orders = [
        *(f"sum(margin) filter ({within(d)}) as orders_margin_sum_{d}d" for d in WINDOWS[1:]),
        f"avg(margin) filter ({within(365)}) as orders_margin_mean_365d",
        *(
            f"count(*) filter ({within(365)} and department = '{name}')"
            f" / nullif(orders_count_365d, 0) as orders_department_share_{name}"
            for name in DEPARTMENTS
        ),
    ]
    config = {"memory_limit": memory, "preserve_insertion_order": False}
    with duckdb.connect(folder / "by_hand.duckdb", config=config) as connection:
        start = time.perf_counter()
        connection.execute(f"""
            create or replace table features as
            with moments as (
                select client_id, sent_at as as_of from '{folder}/sends.parquet'
                union all select client_id, timestamp '{AS_OF}' from '{folder}/clients.parquet'
            )
            select * from moments
            left join ({totals("orders", of_orders)}) using (client_id, as_of)
            left join ({totals("visits", [])}) using (client_id, as_of)""")
        return time.perf_counter() - start


def with_featuretools(folder: Path) -> float:
    """One pass for each window, as a pass has one `training_window`."""
    import featuretools as ft
    import pandas as pd

    start = time.perf_counter()
    clients = pd.read_parquet(folder / "clients.parquet")
    sends = pd.read_parquet(folder / "sends.parquet").rename(columns={"sent_at": "time"})
    cutoffs = pd.concat([sends[["client_id", "time"]], clients.assign(time=pd.Timestamp(AS_OF))])
    cutoffs = cutoffs.astype({"time": "datetime64[ns]"}).reset_index(drop=True)
    tables = ft.EntitySet().add_dataframe(clients, "clients", index="client_id")
    for feed in ("orders", "visits"):
        events = pd.read_parquet(folder / f"{feed}.parquet").astype(
            {"happened_at": "datetime64[ns]"}
        )
        types = {"department": "categorical"} if feed == "orders" else {}
        tables.add_dataframe(
            events, feed, "row", logical_types=types, make_index=True, time_index="happened_at"
        )
        tables.add_relationship("clients", "client_id", feed, "client_id")

    def total(name: str, feed: str, column: str, primitive: type, **more: object) -> object:
        base = ft.Feature(tables[feed].ww[column])
        feature = ft.Feature(base, parent_dataframe_name="clients", primitive=primitive, **more)
        return feature.rename(f"{feed}_{name}")

    kinds, both = ft.primitives, ("orders", "visits")
    passes = {d: [total(f"count_{d}d", f, "row", kinds.Count) for f in both] for d in WINDOWS}
    for days in WINDOWS[1:]:
        passes[days].append(total(f"margin_sum_{days}d", "orders", "margin", kinds.Sum))
    passes[365].append(total("margin_mean_365d", "orders", "margin", kinds.Mean))
    for name in DEPARTMENTS:
        chosen = ft.Feature(tables["orders"].ww["department"]) == name
        passes[365].append(
            total(f"department_share_{name}", "orders", "row", kinds.Count, where=chosen)
        )
    # First and Last are several times faster than TimeSinceFirst and TimeSinceLast.
    ends = {"days_since_first": kinds.First, "days_since_last": kinds.Last}
    passes[0] = [total(name, f, "happened_at", kind) for f in both for name, kind in ends.items()]

    matrices = [
        ft.calculate_feature_matrix(
            features,
            tables,
            cutoffs,
            cutoff_time_in_index=True,
            include_cutoff_time=False,
            training_window=f"{days} days" if days else None,
        )
        for days, features in passes.items()
    ]
    table = pd.concat(matrices, axis=1).reset_index().rename(columns={"time": "as_of"})
    for name in table.filter(like="days_since"):
        table[name] = (table.as_of.dt.normalize() - table[name].dt.normalize()).dt.days
    for name in table.filter(like="share"):
        table[name] = table[name].astype(float) / table.orders_count_365d.astype(float)
    for feed in both:
        table[f"{feed}_trend"] = table[f"{feed}_count_30d"] - table[f"{feed}_count_90d"] / 3
    table.to_parquet(folder / "featuretools.parquet")
    return time.perf_counter() - start


if __name__ == "__main__":
    name, folder = sys.argv[1], Path(sys.argv[2])
    seconds = (
        with_featuretools(folder)
        if name == "featuretools"
        else by_hand(folder, sys.argv[3], name == "sorted")
    )
    (folder / "seconds.txt").write_text(str(seconds))
