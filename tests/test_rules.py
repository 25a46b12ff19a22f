"""Rules that stand in for the model, and the reasons for a score."""

from itertools import permutations, product

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dbt_uplift.engine import DuckDB
from dbt_uplift.explaining.conditions import Writer
from dbt_uplift.explaining.policy_tree import Choices, find_rules, rule_of
from dbt_uplift.explaining.scales import Levels, Ranges
from dbt_uplift.explaining.shapley import contributions
from dbt_uplift.planning.recipe import Column, Feature
from dbt_uplift.planning.table import Table
from dbt_uplift.steps.diagnostics import Level
from tests.project import Project

TOWNS = ["O'Brien", '{{ "x" }}', "(missing)", "Köln"]
TODAY = 20_000


def feature(name, place, kind="number", **more):
    return Feature(name, f"f_{place}", Column(name, "", ""), kind, kind == "category", [], **more)


def choices(rows, gains, uses=(), prices=()):
    values = np.stack([gains, *uses], axis=2)
    return Choices(rows, np.pad(values, [(0, 0), (1, 0), (0, 0)]), np.array(prices))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([1e-4, 1, 1e6]))
@example(60_000, 1e-4)
def test_conditions_pick_exactly_their_clients_whatever_the_columns(seed, unit):
    rng, size = np.random.default_rng(seed), 400
    spend = np.where(
        rng.random(size) < 0.2, np.nan, (unit * rng.normal(size=size).round(2)).round(6)
    )
    town, is_member = rng.integers(5, size=size), rng.random(size) < 0.5
    seen, joined = TODAY - rng.integers(900, size=(2, size))
    raw = pd.DataFrame(
        {
            'or"der': spend,
            "town": np.array([*TOWNS[:2], rng.choice([None, ""]), TOWNS[3], "new"], object)[town],
            "member": is_member,
            "seen": pd.to_datetime(seen + rng.random(size), unit="D"),
            "joined": pd.to_datetime(joined, unit="D").astype(str),
        }
    )
    columns = [spend, (town + 1) % 5, is_member, TODAY - seen, joined]
    names = ["x_f_0", "c_f_1", "x_f_2", "x_f_3", "x_f_4"]
    rows = {name: each.astype(np.float32) for name, each in zip(names, columns, strict=True)}
    numbers = [feature('or"der', 0), feature("member", 2), feature("seen", 3, is_age=True)]
    numbers.append(feature("joined", 4, "date"))
    scales = [Ranges.of(each, rows[f"x_{each.column}"]) for each in numbers]
    levels = [Level("f_1", "code", town, code) for code, town in enumerate(TOWNS, start=1)]
    scales.append(Levels(feature("town", 1, "category"), levels))
    gains = sum(
        rng.normal(size=(each.size, 2)).cumsum(0)[each.cells(rows)] / each.size**0.5
        for each in scales
    )

    rules = find_rules(scales, choices(rows, gains - gains.mean(0)))

    connection = duckdb.connect()
    connection.from_df(raw).create("clients")
    writer = Writer(Table.of(DuckDB(connection), "clients", "clients", []), TODAY)
    tests = ", ".join(f"coalesce({writer.condition(rule).sql}, false)" for rule in rules)
    met = connection.sql(f"select {tests} from clients").df().to_numpy()
    assert 1 < len(rules) <= 8 and all(len(rule.cells) <= 3 for rule in rules)
    assert (met.sum(axis=1) == 1).all()
    assert (met.argmax(axis=1) == rule_of(rules, rows, size)).all()
    connection.sql("insert into clients default values")
    assert connection.sql(f"select {tests} from clients").df().iloc[-1].sum() == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_search_comes_close_to_trying_every_tree_of_two_levels_within_a_cap(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(5, size=(1000, 3)).astype(np.float32)
    gain = np.sin(x @ rng.normal(size=3) / 2) + x @ rng.normal(size=3) / 5
    gain -= np.median(gain)
    rows = {f"x_f_{n}": column for n, column in enumerate(x.T)}
    scales = [Ranges.of(feature(str(n), n), x[:, n]) for n in range(3)]
    price = 300 * np.sort(gain)[-300]

    rules = find_rules(scales, choices(rows, gain[:, None], [np.full((1000, 1), 1 / 300)], [price]))

    is_sent = np.array([rule.action for rule in rules])[rule_of(rules, rows, 1000)] > 0
    halves = [x[:, n] < cut for n in range(3) for cut in range(5)]
    halves += [~half for half in halves]
    trees = (np.where(root, yes, no) for root, yes, no in product(halves, repeat=3))
    assert is_sent.sum() <= 300
    assert gain[is_sent].sum() >= 0.95 * max(
        gain[tree].sum() for tree in trees if tree.sum() <= 300
    )


def test_contributions_are_close_to_exact_shapley_values():
    population = np.random.default_rng(0).normal(size=(2000, 4)).astype(np.float32)
    rows, feature_of = population[:30], np.array([0, 1, 2, 2])

    def score(x):
        return (np.exp(x[:, 0] / 2) * (2 + np.tanh(x[:, 1])) + x[:, 2] - x[:, 3] ** 2)[:, None]

    exact = np.zeros((30, 3))
    for (place, row), order in product(enumerate(rows), permutations(range(3))):
        known = (np.isin(feature_of, order[:size]) for size in range(4))
        means = [score(np.where(each, row, population)).mean() for each in known]
        exact[place, order] += np.diff(means) / 6

    found = contributions(score, rows, population, feature_of)[..., 0]
    assert np.sqrt(np.mean((found - exact) ** 2)) < 0.1 * exact.std()


def shoppers(rows, seed):
    """Free shipping moves the young, and a discount the old."""
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 80, rows)
    frame = pd.DataFrame({"id": np.arange(rows), "age": age, "noise": rng.normal(size=rows)})
    frame["consent"] = rng.random(rows) < 0.8
    lifts = {"none": 0 * age, "shipping": 0.3 * (age < 35), "discount": 0.3 * (age >= 60)}
    frame["arm"] = rng.choice(list(lifts), rows)
    lift = np.select([frame.arm == arm for arm in lifts], list(lifts.values()))
    frame["bought"] = (rng.random(rows) < 0.2 + lift).astype(int)
    return frame.assign(revenue=20.0 * frame.bought)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("rules"))
    project.clients = shoppers(3000, 1)
    project.settings = {
        "history": project.save(shoppers(9000, 0)),
        "clients": project.save(project.clients, "clients.parquet"),
        "id": "id",
        "treatment": "arm",
        "control": "none",
        "outcome": "bought",
        "revenue": "revenue",
        "send_cost": 2,
        "features": ["age", "noise"],
        "eligible": "consent",
    }
    project.run(**project.settings)
    project.rules = project.frame("from uplift_rules order by rule")
    project.policies = project.frame("from uplift_policies").set_index("policy")
    project.reasons = project.frame("from uplift_reasons")
    return project


def test_rules_say_who_gets_which_offer_and_what_that_earns(shop):
    rules = shop.rules.fillna({"offer": "nothing"}).set_index("offer")
    assert rules.description.to_dict() == {
        "discount": "age is at least 60",
        "shipping": "age is under 35",
        "nothing": "age is at least 35 but under 60",
    }
    for rule in rules.itertuples():
        own = duckdb.from_df(shop.clients).filter(rule.condition).df()
        assert (rule.clients, rule.eligible_clients) == (len(own), own.consent.sum())
        assert rule.low <= (0 if rule.Index == "nothing" else 0.3 * 20 - 2) <= rule.high
    truth = 4 * ((shop.clients.age < 35) | (shop.clients.age >= 60)).mean()
    assert shop.policies.low["rules"] < truth < shop.policies.high["rules"]


def test_reasons_add_up_and_name_what_moves_the_score(shop):
    reasons = shop.reasons
    totals = reasons.groupby(["client_id", "offer"]).contribution.sum()
    scores = shop.scores().set_index(["client_id", "offer"]).profit_uplift
    gaps = scores - scores.groupby("offer").transform("mean")
    assert reasons.client_id.nunique() == 1000
    np.testing.assert_allclose(totals, gaps[totals.index], atol=1e-9)
    sizes = reasons.contribution.abs().groupby(reasons.feature).mean()
    assert sizes["age"] > 5 * sizes.drop("age").max()


def test_rules_keep_to_caps_and_any_client_is_explained_without_scoring(shop):
    bystander = shop.clients.query("age == 47 and not consent").id.iloc[0]
    caps = {"budget": 1500, "stock": {"discount": 300}, "explain": [int(bystander)]}
    printed = shop.retarget(**shop.settings, **caps)

    sent = shop.frame("from uplift_rules").groupby("offer").eligible_clients.sum()
    assert sent["discount"] <= 300 and 0.9 * 1500 <= 2 * sent.sum() <= 1500
    assert "Scoring clients" not in printed
    ages = shop.frame("from uplift_reasons where feature = 'age'")
    assert list(ages.client_id) == [bystander] * 2 and set(ages.value) == {"47"}
    assert (ages.contribution < 0).all()

    refusal = shop.refusal("--select", "tag:uplift_targeting", **shop.settings, explain=["nobody"])
    assert "uplift_explain has ids that were not scored: nobody" in refusal
