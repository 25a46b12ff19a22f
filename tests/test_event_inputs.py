"""Times and faulty events, as the event plan sees them without dbt."""

import duckdb
import pandas as pd
import pytest
import yaml

from dbt_uplift.engine import DuckDB, fetch
from dbt_uplift.events.plan import make_event_plan
from dbt_uplift.guess import guess_settings
from dbt_uplift.planning.clock import Clock, as_date
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.plan import make_plan
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import Table
from dbt_uplift.refusal import Refusal
from dbt_uplift.warehouse import Warehouse
from tests import raw_events as raw
from tests.campaigns import campaign

TABLES = raw.shop(300)
SENDS, ORDERS, VISITS = TABLES["history"], TABLES["orders"], TABLES["visits"]
MODELS = ["uplift_models", "uplift_assignments", "uplift_event_features", "uplift_event_outcomes"]


@pytest.fixture
def engine():
    with duckdb.connect() as connection:
        connection.execute("set TimeZone = 'America/Los_Angeles'")  # which must not matter
        yield DuckDB(connection)


def described(project, settings):
    inputs = {name: settings[name] for name in ("history", "clients")}
    inputs |= {f"events.{name}": feed["input"] for name, feed in settings.get("events", {}).items()}
    return Project(
        vars=yaml.safe_dump({name: value for name, value in settings.items() if value is not None}),
        inputs={name: {"path": path} for name, path in inputs.items()},
        nodes={name: {"relation": name, "stored": None} for name in MODELS},
        **{"trains": True, "is_demo": False, "builds_host_models": False},
        **dict.fromkeys(["run_id", "target", "database", "schema", "use_case"], ""),
    ), Warehouse("uplift", "main", project.warehouse)


@pytest.fixture
def plan(engine, project):
    def make(tables=None, **settings):
        run, warehouse = described(project, raw.saved(project, TABLES | (tables or {})) | settings)
        return make_event_plan(Context.of(engine, run, warehouse), run)

    return make


def cautions(plan):
    return {check: detail for check, _, detail in plan["built"]["cautions"]}


def feeds(project, **changes):
    events = raw.saved(project, TABLES)["events"]
    return events | {"orders": events["orders"] | changes}


@pytest.mark.parametrize(
    ("value", "zone", "expected"),
    [
        ("date '2026-07-01'", "Asia/Tokyo", "2026-07-01"),
        ("timestamp '2026-07-01 10:00'", "Asia/Tokyo", "2026-07-01 10:00"),
        ("timestamp_ns '2026-07-01 10:00'", None, "2026-07-01 10:00"),
        ("timestamptz '2026-07-01 10:00:00+02'", None, "2026-07-01 08:00"),
        ("timestamptz '2026-06-30 23:00:00+00'", "Asia/Tokyo", "2026-07-01 08:00"),
        ("'2026-07-01'", "Europe/Berlin", "2026-07-01"),
        ("'2026-07-01 10:00:00 -0500'", "Europe/Berlin", "2026-07-01 17:00"),
        ("'2026-01-01T10:00:00.5Z'", "Europe/Berlin", "2026-01-01 11:00:00.5"),
    ],
)
def test_times_meet_on_one_clock(engine, value, zone, expected):
    table = Table.of(engine, "history", f"(select {value} as moment)", [])
    time = Clock.of(Settings(time_zone=zone)).time(table, table.get("moment"))
    assert fetch(engine, f"select {time} as t from {table.source}") == [
        {"t": pd.Timestamp(expected).value // 1000}
    ]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_events_with_a_zone_are_put_on_the_local_clock(engine, project, plan, suffix):
    path = project.folder / f"zoned.{suffix}"
    zoned = ORDERS.assign(
        at=ORDERS["at"].dt.as_unit("ns").dt.tz_localize("Asia/Tokyo").dt.tz_convert("UTC")
    )
    getattr(zoned, f"to_{suffix}")(path, index=False)
    events = feeds(project, input=str(path))
    assert "set uplift_time_zone" in cautions(plan(events=events))["time_zone"]

    made = plan(events=events, time_zone="Asia/Tokyo")
    query = made["feeds"][0]["events"]
    (first,) = fetch(
        engine, f"select min({query['columns']['event_time']}) t from {query['source']}"
    )
    assert first["t"] == ORDERS["at"].min().value // 1000 and not cautions(made)


def blank(frame, column, rows):
    return frame.assign(**{column: frame[column].mask(rows)})


def since(start):
    return {
        "orders": ORDERS[ORDERS["at"] >= start],
        "visits": VISITS[pd.to_datetime(VISITS.day) >= start],
    }


STRAY = ORDERS.head(1).assign(at=pd.Timestamp("2099-01-01"))
IS_CONTROL = SENDS.arm == "none"
FAULTS = {
    "Only 0 of the 300 ids of uplift_history": (
        {"orders": ORDERS.assign(buyer=ORDERS.buyer + 5000)},
        {},
    ),
    "ids of uplift_clients (integer": (
        {"clients": TABLES["clients"].assign(id=range(900, 1200))},
        {},
    ),
    'One such as "000" matches no number': (
        {"visits": VISITS.assign(id=VISITS.id.map("{:03}".format))},
        {},
    ),
    '"orders" stop on 2026-04-30': (
        {"orders": pd.concat([ORDERS[ORDERS["at"] < "2026-05"], STRAY])},
        {},
    ),
    "days before uplift_as_of (2026-07-01)": ({}, {"as_of": "2026-07-01"}),
    "too late for the 365 days before uplift_as_of": ({}, {"as_of": "2025-06-01"}),
    "too late before the send of 2026-03-02 for features": (since("2026-02-28"), {}),
    "No send has all of its 100 days covered": ({}, {"window_days": 100}),
    '3 of the events "orders" have an empty': (
        {"orders": blank(ORDERS, "at", ORDERS.index < 3)},
        {},
    ),
    "rows of the history that got an offer": ({"history": blank(SENDS, "sent", SENDS.id < 9)}, {}),
    '(one is "soon")': (
        {"history": SENDS.assign(sent=SENDS.sent.astype(str).mask(SENDS.id < 2, "soon"))},
        {},
    ),
    "Name the campaign's column in uplift_period": (
        {"history": blank(SENDS, "sent", IS_CONTROL)},
        {},
    ),
    'is no number in 1 of the events "orders"': (
        {"orders": ORDERS.assign(off=["free", *["1"] * (len(ORDERS) - 1)])},
        {},
    ),
    'has a column "orders", which is also built': ({"history": SENDS.assign(orders=1)}, {}),
    '"orders" have no row': ({"orders": ORDERS.head(0)}, {}),
    'Did you mean "margin"': ({}, {"revenue": "orders.margins"}),
    "uplift_window_days is missing": ({}, {"window_days": None}),
    "uplift_sent_at is missing": ({}, {"sent_at": None}),
    "must be a time such as": ({}, {"as_of": "tomorrow"}),
    "must be a time zone": ({}, {"time_zone": "Mars"}),
    '"id" to be of type date or text': ({}, {"sent_at": "id"}),
}


@pytest.mark.parametrize("message", FAULTS)
def test_bad_input_is_named(plan, message):
    tables, settings = FAULTS[message]
    with pytest.raises(Refusal) as refusal:
        plan(tables, **settings)
    assert message in " ".join(refusal.value.args)


def test_too_many_features_are_refused(plan, project):
    amounts = pd.DataFrame({f"a{n}": ORDERS.margin for n in range(250)})
    with pytest.raises(Refusal, match="the limit is 1000"):
        plan({"orders": ORDERS.join(amounts)}, events=feeds(project, amounts=list(amounts)))


def test_sound_events_raise_no_warning_and_a_refusal_can_be_overruled(plan):
    assert not cautions(plan())
    assert "stop on" in cautions(plan(as_of="2026-07-01", allow=["orders", "visits"]))["event_end"]


def test_revenue_that_is_often_empty_is_named(plan):
    orders = blank(ORDERS, "margin", ORDERS.index % 2 == 0).assign(off=float("nan"))
    (detail,) = cautions(plan({"orders": orders})).values()
    assert detail.startswith('"margin" is empty in 5')


def test_windows_that_the_events_cannot_fill_are_dropped(plan):
    made = plan(since("2026-01-10"))
    assert "orders_count_30d" in made["built"]["features"]
    assert "orders_count_90d" not in made["built"]["features"]
    assert "features over 90 days or more" in cautions(made)["event_start"]


def test_a_few_sends_with_no_past_are_left_out_and_cost_no_feature(plan):
    pilot = SENDS.head(50).assign(sent=pd.Timestamp("2025-01-03"))
    made = plan({"history": pd.concat([pilot, SENDS])})
    assert as_date(made["cover"]["first"]) == "2026-03-02" and not cautions(made)


def test_a_stray_event_covers_no_window_and_an_outage_is_named(plan):
    orders = pd.concat([ORDERS[ORDERS["at"].dt.to_period("M") != "2025-10"], STRAY])
    made = plan({"orders": orders})
    assert as_date(made["cover"]["last"]) in ("2026-05-17", "2026-05-18")
    assert "from 2025-10-01 to 2025-10-31" in cautions(made)["event_silence"]


def test_ids_of_another_type_are_matched_as_text(plan):
    made = plan(
        {
            "orders": ORDERS.assign(buyer=ORDERS.buyer.astype(str)),
            "visits": VISITS.astype({"id": float}),
        }
    )
    assert made["key_type"] == "string"
    assert set(cautions(made)) == {"event_id_type_of_history", "event_id_type_of_clients"}


def test_what_follows_the_first_send_has_no_say_in_which_features_are_built(plan):
    later = raw.orders_of([1] * 5000, SENDS.sent.min(), 60, 0).assign(**{"depart ment": "new"})
    assert plan({"orders": pd.concat([ORDERS, later])})["feeds"] == plan()["feeds"]


def test_dates_are_ages_without_events_and_none_may_follow_the_send(engine, project):
    def planned(joined, **more):
        history = campaign(300).assign(
            sent=pd.Timestamp("2026-03-01 10:00"), joined=pd.Timestamp(joined)
        )
        settings = {"id": "id", "treatment": "arm", "control": "none", "outcome": "bought"}
        settings |= {"features": ["joined"], "sent_at": "sent", "as_of": "2027-03-01", **more}
        settings |= dict.fromkeys(["history", "clients"], project.save(history))
        made = make_plan(engine, *described(project, settings), None)
        return [
            fetch(engine, f"select distinct {query.columns['f_0']} as age from {query.source}")
            for query in (made.history, made.clients)
        ]

    assert planned("2026-02-19") == [[{"age": 10}], [{"age": 375}]]
    with pytest.raises(Refusal, match='"joined" lies after the send on 300 rows'):
        planned("2026-03-05")
    assert planned("2026-03-05", allow=["joined"])[0] == [{"age": -4}]


@pytest.mark.parametrize("name", ["Promotion", "Mailed"])
def test_init_finds_a_treatment_of_yes_and_no(project, name):
    rows = campaign(300).rename(columns={"arm": name}).replace({"coupon": "Yes", "none": "No"})
    guessed = guess_settings(project.folder / project.save(rows))
    assert (guessed["uplift_treatment"], guessed["uplift_control"]) == (name, "No")
