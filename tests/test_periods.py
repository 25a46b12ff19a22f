"""Periods follow time, not spelling."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dbt_uplift.planning.periods import in_order_of_time
from tests.campaigns import SETTINGS, people, sales

QUICK = SETTINGS | {"baselines": []}


@pytest.mark.parametrize(
    "labels",
    [
        ["2026-9", "2026-10", "2027-1"],
        ["wave 2", "wave 10"],
        ["dec26", "jan27", "feb27"],
        ["Sep 2026", "October 2026", "Jan 2027"],
        ["Q4 2026", "Q1 2027"],
        ["12/2026", "1/2027"],
        ["2026-W9", "2026-W10"],
        ["november", "december", "january"],
        ["jan05", "jan19", "feb02"],
        ["25.01.2026", "03.02.2026"],
        ["12/26", "01/27"],
    ],
)
def test_labels_are_put_in_order_of_time(labels):
    assert in_order_of_time(sorted(labels)) == in_order_of_time(labels[::-1]) == labels


@pytest.mark.parametrize(
    "labels",
    [["spring", "black friday"], ["a1", "b2"], ["01/02/2026", "02/01/2026"], ["jan", "jul"]],
)
def test_labels_with_no_clear_order_get_none(labels):
    assert in_order_of_time(labels) is None


@settings(max_examples=50, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(0, 60), min_size=2, max_size=12, unique=True),
    st.sampled_from(
        ["{0.year}-{0.month}", "{0:%b %Y}", "{0.month}/{0.year}", "mail_{0:%Y%m}", "{0:%B%y}"]
    ),
)
def test_months_keep_their_order_in_any_usual_spelling(months, form):
    labels = [
        form.format(pd.Timestamp("2022-01-01") + pd.DateOffset(months=n)) for n in sorted(months)
    ]
    assert in_order_of_time(sorted(labels)) == labels


def two_months(project, first, second):
    months = [
        sales(people(5000, seed), base, lift, seed).assign(month=month)
        for seed, (month, base, lift) in enumerate([(first, 0.3, 0.3), (second, 0.05, 0.06)])
    ]
    return QUICK | {"history": project.save(pd.concat(months)), "period": "month"}


@pytest.mark.parametrize(
    ("labels", "chosen", "lift", "said"),
    [
        (("2026-9", "2026-10"), None, 0.06, 'like the period "2026-10"'),
        (pd.to_datetime(["2026-11-27", "2027-01-05"]), "2026-11-27", 0.3, 'period "2026-11-27"'),
        (("winter", "sale"), None, 0.18, "mean over all periods"),
    ],
)
def test_scores_and_figures_are_for_the_period_that_is_named(project, labels, chosen, lift, said):
    project.run(score_period=chosen, **two_months(project, *labels))
    assert project.scores().uplift.mean() == pytest.approx(lift, abs=0.03)
    policy = project.row("from uplift_policies where policy = 'model'")
    assert policy["low"] < lift < policy["high"]
    assert said in project.summary()


def test_an_unknown_period_is_refused(project):
    message = project.refusal(score_period="2026-1O", **two_months(project, "2026-9", "2026-10"))
    assert 'Did you mean "2026-10"' in message


@pytest.mark.slow
def test_frozen_campaigns_follow_the_time_of_freezing(project):
    clients = people(2000, seed=1)
    settings = QUICK | {"history": project.save(sales(people(3000), 0.1, 0.2))}
    settings["clients"] = project.save(clients, "clients.parquet")
    project.run(campaign="jan27", **settings)
    project.retarget(campaign="feb27", **settings)
    results = project.frame(
        "select campaign, client_id as id, hash(client_id, campaign) % 10 < 1 + 2 * is_sent::int"
        " as bought from uplift_assignments"
    )
    project.run(results=project.save(results, "results.parquet"), **settings)
    order = project.frame("select distinct period, period_label from uplift_history order by 1")
    assert order.period_label.tolist() == ["", "jan27", "feb27"]
    assert 'like the period "feb27"' in project.summary()
