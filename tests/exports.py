"""Models whose exported SQL must give `uplift_scores` on every engine."""

import inspect
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from unittest.mock import patch

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.testing import assert_frame_equal

from dbt_uplift.learning.training import train
from tests import raw_events
from tests.campaigns import chance, people
from tests.project import ROOT, Project

COLUMNS = [
    *("client_id", "offer", "uplift", "profit_uplift", "baseline", "expected_cost", "supported")
]
ODD = 'It\'s "{{ v1 }}" %s :p0'
LABELS = ["O'Neil", "{% endraw %}{# v2", "back\\slash ${env:HOME}", "two\r\nlines -- é"]


@dataclass
class Case:
    project: Project
    settings: dict
    clients_query: str

    @classmethod
    def run(cls, project, dialect, clients_query, **settings):
        project.run(export_sql=dialect, **settings)
        return cls(project, settings, clients_query)

    def sql(self, dialect, prefix=""):
        path = self.project.output / f"{prefix}score_{dialect}.sql"
        if not path.exists():
            self.project.retarget(export_sql=dialect, **self.settings)
        return path.read_bytes().decode()

    @property
    def clients(self):
        with duckdb.connect(self.project.warehouse, read_only=True) as warehouse:
            warehouse.execute("set timezone = 'UTC'")
            return warehouse.sql(self.clients_query).to_arrow_table()

    def assert_scored(self, found):
        assert list(found.columns) == COLUMNS
        found, expected = (
            frame.astype(dict.fromkeys(COLUMNS[2:], float)).sort_values(
                COLUMNS[:2], ignore_index=True
            )
            for frame in (found, self.project.scores()[COLUMNS])
        )
        assert len(expected)
        assert_frame_equal(found, expected, check_dtype=False, rtol=0, atol=1e-7)


@contextmanager
def every_candidate():
    """Each gets the same weight, and a small history is streamed as a large one is."""

    def evenly(priors, predictions, *_):
        return dict.fromkeys(predictions, 1 / len(predictions))

    def streaming(*arguments, **named):
        given = inspect.signature(train).bind(*arguments, **named).arguments
        return train(**given | {"history": [given["campaign"]]})

    with ExitStack() as patches:
        for module in ("learners.auto", "nuisance", "streaming.refine"):
            patches.enter_context(patch(f"dbt_uplift.learning.{module}.blend", evenly))
        patches.enter_context(patch("dbt_uplift.steps.fit.train", streaming))
        limits = {"MIN_ROWS": 2000, "MIN_NETWORK_ROWS": 0}
        patches.enter_context(patch.multiple("dbt_uplift.learning.streaming.effects", **limits))
        yield


def demo(project, dialect):
    return Case.run(project, dialect, "from uplift_demo_clients", demo_clients=2000, baselines=[])


def hillstrom(project, dialect, public_data):
    history = pd.read_csv(public_data / "hillstrom.csv").reset_index(names="id")
    clients = project.save(history[::16], "clients.parquet")
    settings = {"treatment": "segment", "control": "No E-Mail", "outcome": "conversion", "id": "id"}
    settings |= {"features": "all", "exclude": ["visit"], "revenue": "spend", "baselines": []}
    history = project.save(history)
    return Case.run(
        project, dialect, f"from '{clients}'", history=history, clients=clients, **settings
    )


def format_1(project, dialect):
    folder = ROOT / "tests/fixtures/format_1"
    with duckdb.connect(project.warehouse) as warehouse:
        warehouse.execute(f"import database '{folder}'")
    clients = folder / "clients.csv"
    return Case.run(project, dialect, f"from '{clients}'", model="latest", clients=clients)


def odd_people(rows, seed):
    rng, frame = np.random.default_rng([seed, 5]), people(rows, seed)
    moments = pd.Timestamp("2025-01-01") + raw_events.days(rng.uniform(0, 400, rows))
    frame = frame.assign(
        **{ODD: rng.choice(LABELS, rows), "Select": rng.random(rows) < 0.3},
        v0=rng.choice([f"{code:03}" for code in range(20)], rows),
        size=rng.choice([1, 2, 2.5], rows),
        joined=moments.date,
        seen=moments[::-1].tz_localize("UTC"),
    ).astype({"Select": "boolean"})
    for name in frame.columns.drop(["id", "visits"]):
        frame[name] = frame[name].where(rng.random(rows) > 0.05)
    return frame


def odd(project, dialect):
    """Two offers in two periods, with odd names. The clients hold what the history never did."""
    rng, history = np.random.default_rng(7), odd_people(6000, 0)
    is_sent = rng.random(len(history)) < np.where(history.visits > 6, 0.995, 0.6)
    arm = np.where(is_sent, rng.choice(LABELS[:2], len(history)), "none")
    wave = rng.choice(["spring", "fall"], len(history))
    rises = [
        *(history[ODD] == label for label in LABELS[2:]),
        *(history.v0 < "010", history["size"] == 2, history.Select.fillna(False)),
        *(pd.to_datetime(history.joined).dt.month > 6, history.seen.dt.month > 6),
        (wave == "fall") & (history.visits % 2 == 0),
    ]
    odds = 0.5 * chance(history.fillna({"age": 60}), is_sent) + 0.08 * np.sum(rises, axis=0)
    bought = (rng.random(len(history)) < odds).astype(int)
    revenue = bought * rng.gamma(4, 5, len(history))
    history = history.assign(arm=arm, wave=wave, bought=bought, revenue=revenue)

    clients = odd_people(1500, 1)
    clients.loc[:19, [ODD, "region", "v0"]] = "unseen"
    clients.loc[20:29, "region"] = ""
    clients.loc[30:99, "v0"] = "7"
    clients.loc[100:104, "age"] = [np.inf, -np.inf, 1e39, 400, np.nan]
    clients.loc[105:109, "size"] = 9.0
    # On both sides of the places where single precision rounds up to an edge.
    edges = clients.age[200:1200].to_numpy(np.float32)
    halfway = (edges.astype(float) + np.nextafter(edges, np.float32(0))) / 2
    clients.loc[200:1199, "age"] = np.nextafter(halfway, halfway + rng.integers(-1, 2, 1000))
    clients = clients.astype({"visits": str}).rename(columns={"region": "REGION"})
    path = project.save(clients, "clients.parquet")
    settings = {"id": "id", "treatment": "arm", "control": "none", "outcome": "bought"}
    settings |= {"features": "all", "ordinal": {"size": [1, 2, 2.5]}, "period": "wave"}
    settings |= {"revenue": "revenue", "cost": 2, "send_cost": {LABELS[0]: 0.1, LABELS[1]: 0.3}}
    with every_candidate():
        history = project.save(history)
        return Case.run(
            project,
            dialect,
            f"from '{path}'",
            history=history,
            clients=path,
            baselines=[],
            **settings,
        )


def events(project, dialect):
    """An amount that should fall, with ages counted in the user's zone."""
    tables = raw_events.shop()
    for name in ("history", "clients"):
        tables[name] = tables[name].assign(joined=tables[name].joined.dt.tz_localize("UTC"))
    settings = raw_events.saved(project, tables, features=["is_even", "joined"])
    settings |= {"outcome": "orders.margin", "goal": "decrease", "revenue": None, "cost": None}
    query = f"""select clients.*, features.* exclude (client_id, as_of)
        from '{settings["clients"]}' as clients join uplift_event_features as features
        on id = client_id and as_of = '{raw_events.AS_OF}'"""
    with every_candidate():
        return Case.run(project, dialect, query, time_zone="America/Denver", **settings)


BUILDERS = {each.__name__: each for each in (demo, hillstrom, format_1, odd, events)}


def build(name, dialect, request):
    data = [request.getfixturevalue("public_data")] if name == "hillstrom" else []
    folder = request.getfixturevalue("tmp_path_factory").mktemp(name)
    return BUILDERS[name](Project(folder), dialect, *data)


def on_duckdb(sql, clients: pa.Table):
    with duckdb.connect() as connection:
        connection.register("clients", clients)
        return connection.sql(sql).df()
