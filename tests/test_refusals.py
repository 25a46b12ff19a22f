"""Input that would give a confident, wrong list stops the run, and says why."""

import numpy as np
import pandas as pd
import pytest

from tests.campaigns import MONEY, SETTINGS, campaign, people

pytestmark = pytest.mark.slow

LEAKS = ["copy", "blurred", "inverse", "visited", "ordered_at"]


def assert_names(message, *expected):
    assert [text for text in expected if text not in message] == [], message


def test_wrong_settings_are_all_named_and_change_nothing(demo, demo_copy):
    message = demo_copy.refusal(budgte=5, holdout=10, learner="forest", max_clients=-1, outcome="y")
    assert_names(
        message,
        "Did you mean uplift_budget?",
        "uplift_holdout is 10",
        '"forest"',
        "uplift_max_clients is -1",
        "uplift_history is missing",
        "uplift_treatment is missing",
    )
    assert demo_copy.scores().equals(demo.scores())


def test_missing_columns_get_the_nearest_match_and_features_a_list(project):
    settings = SETTINGS | {
        "features": None,
        "revenue": "revenu",
        "send_cost": 0,
        "cost": {"cupon": 1},
    }
    message = project.refusal(history=project.save(campaign()), **settings)
    assert_names(message, 'Did you mean "revenue"?', 'uplift_features: ["age", "visits"', "cupon")


def test_missing_empty_and_truncated_files(project):
    whole = project.folder / project.save(campaign())
    (project.folder / "cut.parquet").write_bytes(whole.read_bytes()[:5000])
    (project.folder / "empty.csv").touch()
    message = project.refusal(
        history=project.folder / "histroy.parquet",
        clients=project.folder / "cut.parquet",
        results=project.folder / "empty.csv",
        **SETTINGS,
    )
    assert_names(message, 'Did you mean "history.parquet"?', "truncated", "is empty")


def test_every_fault_in_the_data_is_printed_at_once(demo, demo_copy):
    history = campaign().astype({"id": "Int64", "bought": object})
    sent, bought = history.arm == "coupon", history.bought.astype(int)
    history = history.assign(
        copy=bought * 100.0,
        blurred=bought + np.linspace(0, 0.9, len(history)),
        inverse=np.where(bought, "kept", "lost"),
        was_sent=1 - sent,
        visited=np.maximum(bought, history.visits > 4),
        ordered_at=pd.Series(pd.Timestamp("2026-01-01"), history.index).where(bought == 1),
        weight=np.where(history.index == 5, "heavy", history.age.astype(str)),
        per_cent=50,
        bought=np.where(history.index == 9, "maybe", np.where(bought, "yes", "no")),
    )
    history.loc[:1, "id"] = 77
    history.loc[2, "id"] = None
    history.loc[3, "arm"] = None
    history.loc[10:12, "arm"] = "Coupon "
    history.loc[bought.idxmax(), "revenue"] = None
    clients = pd.concat([history.head(20).tail(5)] * 2).assign(age="old")

    message = demo_copy.refusal(
        history=demo_copy.save(history),
        clients=demo_copy.save(clients, "clients.parquet"),
        propensity={"coupon": "per_cent", "Coupon ": 0.01},
        ordinal={"region": ["north", "south"]},
        **SETTINGS | MONEY | {"features": "all"},
    )
    assert_names(
        message,
        *(f'The feature "{leak}" looks' for leak in LEAKS),
        '"was_sent"',
        '"heavy"',
        "duplicates, such as 77",
        'The id column "id" is empty',
        'The treatment column "arm" is empty',
        '"maybe"',
        'The revenue column "revenue"',
        '"Coupon " (3 rows)',
        'The arm "Coupon " has 3 rows',
        'The propensity "per_cent"',
        'such as "east"',
        'The feature "age" is a number column in the history, but a text column',
        "Among the clients to score, 5 ids",
    )
    assert demo_copy.value("select count(*) from uplift_checks where status = 'fail'") >= 17
    assert demo_copy.scores().equals(demo.scores())
    assert demo_copy.rows("from uplift_models") == demo.rows("from uplift_models")
    assert "did not finish" in demo_copy.refusal("--select", "tag:uplift_targeting")
    demo_copy.run(model="latest")
    assert demo_copy.scores().equals(demo.scores())


CASES = {
    "control absent": (
        lambda h: h,
        {"control": "holdout"},
        ['"holdout" is absent', '"none" (', '"coupon" ('],
    ),
    "one arm": (lambda h: h.assign(arm="none"), {}, ["at least one offer", '"none" (3000 rows)']),
    "constant outcome": (lambda h: h.assign(bought=0), {}, ["constant", "at least 10 converters"]),
    "too many offers": (lambda h: h.assign(arm=h.id % 30), {"control": 0}, ["limit of 20"]),
    "too many features": (
        lambda h: h.head(60).join(pd.DataFrame(np.ones((60, 1001))).add_prefix("x")),
        {"features": "all"},
        ["the limit is 1000"],
    ),
    "impossible propensity": (
        lambda h: h.assign(p=np.where(h.id < 50, 0, np.where(h.id == 60, np.nan, 0.5))),
        {"propensity": "p"},
        ['The propensity "p" is wrong', "is 0 for a client who got the offer"],
    ),
    "revenue as its own unit": (
        lambda h: h,
        {"outcome": "revenue", "revenue": "revenue"},
        ["Set uplift_revenue to 1"],
    ),
    "features decide the treatment": (
        lambda h: h.assign(arm=np.where(h.age > 42, "coupon", "none")),
        {},
        ['The features decide who got "coupon", above all "age"'],
    ),
    "the propensity copies the treatment": (
        lambda h: h.assign(p=(h.arm == "coupon") * 1.0),
        {"propensity": "p"},
        ['Who got "coupon" follows from uplift_propensity'],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_history_that_cannot_give_an_answer(project, case):
    spoil, settings, expected = CASES[case]
    message = project.refusal(history=project.save(spoil(campaign())), **SETTINGS | settings)
    assert_names(message, *expected)
    assert not project.rows(
        "from duckdb_tables() where table_name in ('uplift_scores', 'uplift_models')"
    )


def test_clients_who_lack_a_feature(project):
    clients = project.save(people(10).rename(columns={"visits": "visit"}), "clients.parquet")
    message = project.refusal(history=project.save(campaign()), clients=clients, **SETTINGS)
    assert_names(message, '"visits", which uplift_clients lacks. Did you mean "visit"?')


@pytest.mark.parametrize(
    "id_of",
    [
        "(n - 2000)::int",
        "n * 2251799813685248",
        "n::ubigint + 18446744073709000000",
        "md5(n::text)",
    ],
)
def test_only_ids_that_repeat_are_counted_as_duplicates(demo_copy, id_of):
    rows = "select unnest(range(4000) || [0, 31, 31, 1999, 3999]) as n"
    clients = demo_copy.folder / "clients.parquet"
    demo_copy.rows(f"""copy (
        select one.* replace ({id_of} as client_id)
        from ({rows}), (from uplift_demo_clients limit 1) as one
    ) to '{clients}'""")
    assert "Among the clients to score, 4 ids" in demo_copy.refusal(model="latest", clients=clients)


def test_offers_that_changed_between_periods_are_explained_by_the_period(project):
    history = campaign(8000).assign(month=lambda frame: frame.id % 2)
    history.loc[(history.month == 1) & (history.arm == "coupon"), "arm"] = "gift"
    project.run(history=project.save(history), period="month", baselines=[], **SETTINGS)
    details = project.frame("from uplift_checks where check_name = 'support'").detail
    assert details.str.contains("follows from the period").tolist() == [True, True]


def test_compiling_after_a_refusal_writes_nothing(demo_copy):
    settings = {"history": demo_copy.save(campaign().assign(bought=0)), **SETTINGS}
    demo_copy.refusal(**settings)
    before = demo_copy.warehouse.read_bytes()
    demo_copy.dbt("compile", **settings)
    assert demo_copy.warehouse.read_bytes() == before
