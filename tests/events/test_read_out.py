"""A frozen campaign is read out, and learned from, once the events cover it."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests import raw_events as raw
from tests.raw_events import (
    AS_OF,
    FEATURES,
    OWN,
    assert_features,
    checks,
    days,
    feature,
    outcomes_by_hand,
    saved,
)

pytestmark = pytest.mark.slow


def test_a_frozen_campaign_remembers_its_window_and_is_pending(frozen):
    remembered = frozen.row(
        "select distinct epoch(sent_at) as at, window_days from uplift_assignments"
    )
    assert remembered == {"at": AS_OF.timestamp(), "window_days": 14}
    readout = frozen.frame("from uplift_readout")
    assert set(readout.status) == {"pending"}
    assert readout.realised.isna().all() and readout.promised.notna().all()
    assert '"june" is pending until the events cover 2026-06-01 to 2026-06-15' in frozen.summary()
    assert "days before it was frozen (uplift_as_of)" in frozen.summary()


def three_weeks_on(frozen, project):
    """The campaign was sent and logged, without its holdout, and the shop has gone on."""
    shutil.copy(frozen.warehouse, project.warehouse)
    sent = frozen.frame("select client_id as id, offer as arm from uplift_send_list")
    tables, today = frozen.tables, AS_OF.normalize()
    moved = sent.id[(sent.id % 2 == 0) & (np.random.default_rng(5).random(len(sent)) < 0.4)]
    new = {
        "history": [
            sent.merge(tables["clients"].drop(columns="consent")).assign(wave="june", sent=today)
        ],
        "orders": [raw.background(900, AS_OF, 21, 6), raw.orders_of(moved, AS_OF, 6, 7, off=2.0)],
        "visits": [raw.visits_of(900, today, 21, 8)],
    }
    later = {
        name: pd.concat([tables[name], *new.get(name, [])], ignore_index=True) for name in tables
    }
    return later, saved(project, later, **OWN, as_of="2026-06-22")


def test_it_is_read_out_and_learned_from_once_the_events_cover_it(frozen, project):
    tables, later = three_weeks_on(frozen, project)
    project.run(**later)

    assigned = project.frame(
        "select client_id::int as id, * from uplift_assignments where propensity > 0"
    )
    results = outcomes_by_hand(assigned.assign(sent=AS_OF), tables["orders"])
    results = results.assign(profit=results.margin - results.off)
    readout = project.rows("from uplift_readout")
    assert {row["status"] for row in readout} == {"final"}
    for row in readout:
        means = results[results.offer == row["offer"]].groupby("role")[row["target"]].mean()
        assert row["realised"] == pytest.approx(means["target"] - means["holdout"])

    learned = project.frame(
        "from uplift_history where period_label = 'june' order by client_id::int"
    )
    assert learned.is_from_results.all()
    assert list(learned.outcome) == list(results.sort_values("id").outcome)
    for name in ("orders_count_30d", "sends_days_since_last", "joined_days_ago"):
        as_frozen = [json.loads(text)[name] for text in assigned.sort_values("id").features]
        assert list(learned[feature(project, name)]) == as_frozen
    assert_features(project.frame(FEATURES.format("client_id % 150 = 2")), tables)
    offered = project.value("select count(*) from uplift_assignments where is_sent")
    assert f"for {offered} of" in checks(project)["overlapping_windows"]  # May's, with June's
    assert "pending" not in project.summary() and "Read-out" in project.summary()


def test_a_stored_model_keeps_its_features_and_reads_out(frozen, project):
    tables, later = three_weeks_on(frozen, project)
    # By now the commonest department is one that the model never saw.
    guests = raw.orders_of([-1] * 9000, AS_OF - days(200), 200, 9).assign(**{"depart ment": "new"})
    project.save(pd.concat([tables["orders"], guests]), "orders.parquet")
    stored = {name: later[name] for name in ("history", "clients", "events", "as_of")}
    assert "Set uplift_events" in project.refusal(model="latest", clients=later["clients"])
    assert "Set uplift_history" in project.refusal(model="latest", **stored | {"history": None})

    project.run(model="latest", **stored | {"as_of": str(AS_OF)})
    assert_frame_equal(project.scores(), frozen.scores(), check_exact=True)
    assert project.value("select distinct status from uplift_readout") == "final"
    assert "read out before it is sent" in project.refusal(
        "--select",
        "tag:uplift_targeting",
        model="latest",
        campaign="again",
        **stored | {"as_of": str(AS_OF)},
    )


def test_a_campaign_with_another_window_is_read_out_in_its_own(frozen, project):
    _, later = three_weeks_on(frozen, project)
    project.run(**later | {"window_days": 28, "outcome": "orders.margin", "revenue": 1})
    assert "frozen with a window of 14 days" in checks(project)["learned_from"]
    assert not project.value("select count(*) from uplift_history where is_from_results")
    assert project.row("select distinct outcome, status from uplift_readout") == {
        "outcome": "orders",
        "status": "final",
    }


def test_campaigns_with_no_holdout_or_no_audience_are_not_learned_from(frozen, project):
    _, later = three_weeks_on(frozen, project)
    project.retarget(**frozen.settings, campaign="all", holdout=0)
    project.retarget(**frozen.settings, campaign="nobody", max_clients=0)
    pending = project.frame("from uplift_readout where status = 'pending'")
    assert set(pending.campaign) == {"june", "all"}
    project.run(**later)
    assert checks(project)["learned_from"].endswith(
        '"all" is read out, but not learned from: it has no holdout.'
    )
    assert (
        project.value("select distinct period_label from uplift_history where is_scored_period")
        == "june"
    )


def test_an_outcome_column_goes_with_features_from_events_and_a_results_file(project):
    tables = raw.shop(offers=["coupon"])
    sends = outcomes_by_hand(tables["history"].query("wave == 'march'"), tables["orders"])
    flat = {
        "outcome": "outcome",
        "revenue": 20,
        "cost": None,
        "window_days": None,
        "features": ["is_even"],
    }
    first = saved(project, tables | {"history": sends}, **flat)
    project.run(**first, campaign="june", holdout=0.3)
    assert not project.rows("from uplift_readout")

    results = project.frame(
        "select client_id as id, (is_sent and id::int % 2 = 0) or id::int % 5 = 0 as outcome"
        " from uplift_assignments"
    )
    project.run(**first, results=project.save(results, "results.parquet"))
    count = feature(project, "orders_count_90d")
    learned = project.frame(
        f"select client_id::int as id, {count} as n from uplift_history where is_from_results"
    )
    known = project.frame(FEATURES.format(f"as_of = '{AS_OF}'")).set_index("client_id")
    assert len(learned) > 100 and list(learned.n) == list(known.orders_count_90d[learned.id])
    assert project.value("select distinct status from uplift_readout") == "final"
