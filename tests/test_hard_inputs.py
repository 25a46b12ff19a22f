"""Awkward but honest input gives the right result."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.special import expit

from tests.campaigns import MONEY, SETTINGS, campaign, people, true_uplift
from tests.host import Host
from tests.invariants import assert_sound, warnings
from tests.project import Project

pytestmark = pytest.mark.slow

NUMBERS = ["uplift", "baseline", "profit_uplift", "ipc", "expected_cost"]
AWKWARD = [
    "select",
    "Größe (cm)",
    'it\'s "x"',
    "a,b;c",
    "{{ 1 + 1 }}",
    "{% if %}",
    "<b>",
    "=1+1",
    "%s \\ $1",
    "null",
]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("clean"))
    project.run(history=project.save(campaign()), **SETTINGS | MONEY)
    return project.scores()


@settings(max_examples=3, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    names=st.permutations(AWKWARD),
    labels=st.permutations(AWKWARD),
    seed=st.integers(0, 99),
    scale=st.sampled_from([100, 0.01, 7]),
)
def test_order_names_labels_and_currency_change_no_score(
    clean, tmp_path_factory, names, labels, seed, scale
):
    project, history = Project(tmp_path_factory.mktemp("changed")), campaign()
    name = dict(zip(history.columns, names, strict=False))
    control, offer, *regions = labels
    history = history.assign(
        arm=history.arm.map({"none": control, "coupon": offer}),
        region=history.region.map(dict(zip(["north", "south", "east"], regions, strict=False))),
        revenue=history.revenue * scale,
        cost=history.cost * scale,
    ).rename(columns=name)

    def shuffled(frame, seed):
        return frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)

    roles = {
        role: name[column]
        for role, column in (SETTINGS | MONEY).items()
        if role not in ("control", "features")
    }
    project.run(
        history=project.save(shuffled(history, seed)),
        clients=project.save(shuffled(history, seed + 1), "clients.parquet"),
        control=control,
        features="all",
        campaign=regions[3],
        **roles,
    )
    scores = project.scores()
    assert set(scores.offer) == {offer}
    assert set(project.frame("from uplift_assignments").campaign) == {regions[3]}
    assert scores[["uplift", "baseline"]].equals(clean[["uplift", "baseline"]])
    np.testing.assert_allclose(
        scores[NUMBERS[2:]] / scale, clean[NUMBERS[2:]], rtol=1e-4, atol=1e-5
    )
    assert_sound(project)


def test_tiny_units_lose_no_digits(project, clean):
    history = campaign()
    history[["revenue", "cost"]] *= 2.0**-40
    project.run(history=project.save(history), **SETTINGS | MONEY)
    money = NUMBERS[2:]
    np.testing.assert_allclose(project.scores()[money] * 2.0**40, clean[money], atol=1e-6)


def test_other_spellings_of_the_same_campaign(project, clean):
    history = campaign()
    history = history.assign(
        arm=history.arm == "coupon",
        bought=np.where(history.bought, "Yes", "No"),
        age=[Decimal(str(age)) for age in history.age],
        revenue=history.revenue.where(history.bought == 1, np.where(history.id % 2, np.nan, 99)),
        cost=4,
    )
    project.run(
        history=project.save(history),
        id="ID",
        treatment="Arm",
        outcome="BOUGHT",
        features=["AGE", "Visits", "region"],
        cost_is="face_value",
        **MONEY,
    )
    assert project.scores()[NUMBERS].equals(clean[NUMBERS])
    assert "money_without_conversion" in warnings(project)
    assert "did not convert" in (project.output / "summary.txt").read_text()


def test_a_european_csv_and_a_workbook_score_as_parquet_does(project, clean):
    history, clients = project.folder / "history.csv", project.folder / "clients.xlsx"
    rows = campaign().replace("south", "süd").to_csv(sep=";", decimal=",", index=False)
    history.write_text(f"Kampagne März;;\n\n{rows};;;;;;;\n", encoding="cp1252")
    people(3000).replace("south", "süd").to_excel(clients, index=False, startrow=2)
    project.run(history=history, clients=clients, **SETTINGS | MONEY)
    assert project.scores()[NUMBERS].equals(clean[NUMBERS])


def test_odd_features_and_ids_are_scored(project):
    rng, history = np.random.default_rng(0), campaign(6000)
    day = pd.Timestamp("2025-01-01") + pd.to_timedelta(history.visits * 30, "D")
    history = history.assign(
        id=history.id.map("{:07}".format),
        age=history.age.mask(history.id % 11 == 0, np.inf),
        gap=np.where(history.region == "north", np.nan, rng.normal(size=6000)),
        constant=1.5,
        empty=np.nan,
        huge=rng.normal(size=6000) * 1e200,
        flag=history.id % 2 == 0,
        joined=day.dt.date,
        seen=day.dt.tz_localize("UTC"),
        token=[f"t{value}" for value in rng.permutation(100_000)[:6000]],
        shop=rng.integers(0, 60, 6000).astype(str),
        revenue=history.revenue * np.where(history.id % 10 == 0, -1, 1),
    )
    clients = history.head(1000).assign(
        shop=np.resize(["1", "brand new"], 1000), age=70.0, flag=None
    )
    project.run(
        history=project.save(history),
        clients=project.save(clients, "clients.parquet"),
        exclude=["region", "visits"],
        **SETTINGS | MONEY | {"features": "all"},
    )

    scores = project.scores()
    assert list(scores.client_id) == list(clients.id)
    assert (
        scores.uplift[clients.gap.isna()].mean() > scores.uplift[clients.gap.notna()].mean() + 0.08
    )
    assert scores.baseline.corr(clients.visits) > 0.9
    assert project.value("select count(*) from uplift_history where revenue < 0") > 0
    drift = project.frame("from uplift_drift").set_index("feature")
    assert drift.pooled_share[["shop", "token"]].tolist() == [0.5, 1]
    assert drift.has_drifted["age"] and not drift.has_drifted["joined"]
    assert {"id_like", "drift", "pooled_levels"} <= warnings(project)
    assert_sound(project)


def test_a_segment_that_always_got_the_offer_is_unsupported(project):
    history = campaign(6000, propensity=lambda frame: np.where(frame.region == "east", 1, 0.4))
    project.run(history=project.save(history), **SETTINGS)

    assert (project.scores().supported == (history.region != "east")).all()
    effect = project.row("from uplift_effects")
    assert effect["supported_share"] == pytest.approx((history.region != "east").mean())
    assert effect["low"] < true_uplift(history)[history.region != "east"].mean() < effect["high"]
    assert '"region"' in project.value(
        "select detail from uplift_checks where check_name = 'support'"
    )
    assert_sound(project)


def test_a_strong_honest_predictor_runs_and_oddities_only_warn(project):
    rng, history = np.random.default_rng(1), campaign(10_000, propensity=0.3)
    intent, has_cart = rng.normal(size=10_000), history.id % 5 == 0
    bought = rng.random(10_000) < expit(-7 + 5 * intent + 4 * has_cart)
    history = history.assign(
        intent=intent,
        has_cart=has_cart,
        bought=bought,
        known_before=bought,
        revenue=np.where(history.id == history.id[bought].min(), 1e6, 20) * bought,
        lonely=(history.arm == "coupon") * 1.0,
    )
    project.run(
        history=project.save(history),
        propensity=0.5,
        allow=["known_before"],
        compare=["lonely"],
        revenue="revenue",
        **SETTINGS | {"features": ["intent", "has_cart", "known_before"]},
    )
    assert {"arm_size", "concentrated_revenue"} <= warnings(project)
    one_armed = project.frame("from uplift_calibration where learner = 'lonely'")
    assert one_armed.observed.isna().all() and one_armed.reason.notna().all()
    assert_sound(project)


def test_a_wide_file_whose_one_row_group_outgrows_the_memory_limit(project):
    history = campaign(200_000)
    noise = np.random.default_rng(0).normal(size=(len(history), 300))
    history = history.join(pd.DataFrame(noise).add_prefix("noise_"))
    project.environment["UPLIFT_MEMORY"] = "500MB"
    project.run(history=project.save(history), **SETTINGS | MONEY | {"features": "all"})
    assert np.sqrt(np.mean((project.scores().uplift - true_uplift(history)) ** 2)) < 0.02


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_code_is_read_as_the_model_s_type_whatever_the_clients_hold(project, suffix):
    codes = {"north": "12", "south": "034", "east": "A1"}
    history = campaign().replace(codes)
    clients = history.query("region != 'A1'").astype({"region": int, "age": str})
    path = project.folder / f"clients.{suffix}"
    getattr(clients, f"to_{suffix}")(path, index=False)
    project.run(history=project.save(history), baselines=[], **SETTINGS)
    expected = project.scores().set_index("client_id").uplift[clients.id]

    project.run(model="latest", clients=path)
    assert project.scores().uplift.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "id_of",
    [
        "id::hugeint + 170141183460469231731687303715884000000",
        "id::uhugeint + 340282366920938463463374607431768000000",
        "(id::hugeint + 10000000000000000000000000000000000000)::decimal(38, 0)",
        "md5(id::text)::uuid",
    ],
)
def test_ids_of_128_bits_keep_every_digit(tmp_path, id_of):
    host = Host(tmp_path)
    host.write(
        "models/past.sql", f"select * replace ({id_of} as id) from '{host.save(campaign())}'"
    )
    host.run(history="past", campaign="spring", holdout=0, baselines=[], **SETTINGS | MONEY)

    ids = set(host.frame("select id::text as id from past").id)
    assert set(host.frame("select client_id::text as id from uplift_scores").id) == ids
    listed = pd.read_csv(host.output / "send_spring.csv", dtype=str).client_id
    assert len(listed) == host.value("select count(*) from uplift_audience") and set(listed) <= ids
