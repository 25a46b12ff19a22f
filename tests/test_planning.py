"""Settings and columns are resolved without dbt."""

import duckdb
import pytest

from dbt_uplift.engine import DuckDB
from dbt_uplift.planning.arms import by_offer, find_label
from dbt_uplift.planning.clients import clients_query
from dbt_uplift.planning.clock import Clock
from dbt_uplift.planning.history import make_recipe
from dbt_uplift.planning.inputs import fingerprint
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.settings import Settings, well_formed
from dbt_uplift.planning.table import Table
from dbt_uplift.refusal import Refusal

ROLES = {"id": "id", "treatment": "arm", "outcome": "bought", "features": "all"}
HISTORY = """(values (1, 0, true, 'A1', 2.5, [1]), (2, 1, false, '12', 3.5, [2]))
    as history (ID, arm, bought, code, "it's", list)"""


@pytest.fixture
def engine():
    with duckdb.connect() as connection:
        yield DuckDB(connection)


def recipe_of(engine, **settings):
    history = Table.of(engine, "history", HISTORY, [])
    return make_recipe(
        engine, history, Settings(**ROLES | {"exclude": ["list"]} | settings), [], []
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("budget", {"north": "much"}),
        ("stock", 5),
        ("offers", []),
        ("eligible", {"a": 1}),
        ("harms", ["left"]),
        ("budget", True),
        ("budget", float("nan")),
        ("max_clients", 1.5),
        ("holdout", 1),
        ("history", ["a", 1]),
        ("features", ["a", 2]),
        ("ordinal", {"size": "small"}),
        ("send_cost", {"a": "free"}),
        ("campaign", ["a"]),
    ],
)
def test_a_malformed_setting_is_named(name, value):
    problems = []
    assert well_formed({name: value}, problems) == {}
    assert problems[0].startswith(f"uplift_{name} is ")


def test_a_map_for_the_budget_is_refused_without_its_column(project):
    assert "need both" in project.refusal(budget={"north": 5}, demo_rows=10, demo_clients=1)


@pytest.mark.parametrize(
    ("value", "meant"), [(False, "No"), (0.0, "No"), ("true", "1"), ("gift ", "Gift"), ("x", None)]
)
def test_a_label_is_found_however_yaml_read_it(value, meant):
    assert find_label(value, ["No", "1", "Gift"]) == meant


def test_a_map_by_offer_names_each_offer_once():
    problems = []
    assert by_offer({"b": 2, "A": 1}, "cost", ["a", "b"], problems) == [1, 2]
    by_offer({"a": 1, "c": 2}, "cost", ["a", "b"], problems)
    assert len(problems) == 1


def test_a_recipe_is_resolved_and_survives_storage(engine):
    recipe = recipe_of(engine, revenue=20, cost={"1": "it's"})
    assert [(feature.name, feature.kind) for feature in recipe.features] == [("code", "category")]
    assert (recipe.id.name, recipe.offers, recipe.targets) == ("ID", ["1"], ["outcome", "profit"])
    assert Recipe.loads(recipe.dumps()) == recipe


def test_a_column_that_cannot_be_a_feature_is_refused(engine):
    with pytest.raises(Refusal, match='"list" to be of type'):
        recipe_of(engine, exclude=[])


def test_a_fingerprint_follows_what_is_read_and_not_the_order_of_rows(engine):
    def of(rows):
        source = f"""(values {rows}) as clients (id, code, "it's", unused)"""
        clients = Table.of(engine, "clients", source, [])
        settings = Settings(**ROLES)
        query = clients_query(engine, clients, recipe_of(engine), settings, Clock.of(settings))
        return fingerprint(engine, query, [])

    scored = of("(1, 'a', 2e0, 0), (2, 'b', 3e0, 0)")
    assert of("(2, 'b', 3e0, 9), (1, 'a', 2e0, 9)") == scored
    assert of("(2, 'a', 2e0, 0), (1, 'b', 3e0, 0)") != scored
    assert of("(1, 'a', 2e0, 0), (2, 'b', null, 0)") != scored
