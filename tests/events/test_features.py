"""Features and outcomes from raw events, against a calculation by hand."""

import shutil

import duckdb
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from tests import raw_events as raw
from tests.invariants import assert_sound
from tests.raw_events import (
    AS_OF,
    FEATURES,
    assert_features,
    checks,
    feature,
    outcomes_by_hand,
)

pytestmark = pytest.mark.slow


def test_features_equal_a_calculation_by_hand(frozen):
    assert frozen.value("select count(*) from uplift_event_features") == 4 * 900
    assert_features(frozen.frame(FEATURES.format("client_id % 45 = 0")), frozen.tables)


SEND_TIMES = pd.to_datetime(["2026-03-02 10:30", "2026-04-06 00:00", str(AS_OF)], format="mixed")
EDGES = [0, 1, 60, 9 * 3600, 37800, *(86400 * n for n in (1, 7, 14, 30, 90, 365))]
SECONDS = st.sampled_from(EDGES) | st.integers(0, 400 * 86400)
ROWS = st.lists(
    st.tuples(SECONDS, st.integers(-50, 50), st.sampled_from([*raw.DEPARTMENTS, "new"])), max_size=6
)


@pytest.fixture(scope="module")
def features_from(frozen, tmp_path_factory):
    """The model's own compiled SQL, on other events of one client."""
    folder = tmp_path_factory.mktemp("other_events")
    sql = next(frozen.folder.glob("target/compiled/**/uplift_event_features.sql")).read_text()
    sql = sql.replace(str(frozen.folder), str(folder))
    frozen.tables["clients"].head(1).to_parquet(folder / "clients.parquet")
    with duckdb.connect(shutil.copy(frozen.warehouse, folder)) as connection:
        connection.execute("delete from uplift_sends where client_id <> 0")

        def run(rows):
            orders = pd.DataFrame(rows, columns=["at", "margin", "depart ment"]).assign(buyer=0)
            orders = orders.astype(
                {"at": "datetime64[us]", "margin": float, "depart ment": "string"}
            )
            visits = pd.DataFrame({"id": orders.buyer, "day": orders["at"].dt.normalize()})
            orders.to_parquet(folder / "orders.parquet")
            visits.to_parquet(folder / "visits.parquet")
            tables = frozen.tables | {
                "orders": orders.astype({"depart ment": object}),
                "visits": visits,
            }
            return connection.sql(sql).df(), tables

        yield run


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(sent=st.sampled_from(list(SEND_TIMES)), past=ROWS, future=ROWS, other_future=ROWS)
def test_nothing_at_or_after_a_send_changes_its_features(
    features_from, sent, past, future, other_future
):
    def row_with(later):
        rows = [(sent - pd.Timedelta(seconds=ago), *rest) for ago, *rest in past if ago]
        rows += [(sent + pd.Timedelta(seconds=wait), *rest) for wait, *rest in later]
        found, tables = features_from(rows)
        return found[found.as_of == sent].reset_index(drop=True), tables

    found, tables = row_with(future)
    assert len(found) == 1
    assert_frame_equal(found, row_with(other_future)[0], check_exact=True)
    assert_features(found, tables)


def test_outcomes_are_of_the_window_and_recent_sends_are_left_out(frozen):
    sends = frozen.tables["history"].query("wave != 'may'")
    expected = outcomes_by_hand(sends, frozen.tables["orders"]).sort_values(["id", "wave"])
    found = frozen.frame("from uplift_history order by client_id::int, period_label")
    assert found[["outcome", "revenue", "cost"]].to_numpy() == pytest.approx(
        expected[["outcome", "margin", "off"]].to_numpy()
    )
    assert checks(frozen)["covered_windows"].startswith("900 sends, from 2026-05-25 on, are left")
    assert "overlapping_windows" not in checks(frozen)
    assert_sound(frozen)


def test_a_date_is_read_as_its_age(frozen):
    column, joined = feature(frozen, "joined_days_ago"), frozen.tables["clients"].joined[5]
    past = frozen.frame(f"select {column} from uplift_history where client_id = '5' order by 1")
    now = frozen.value(f"select {column} from uplift_clients where client_id = 5")
    assert [*past[column], now] == [(time - joined).days for time in SEND_TIMES]
