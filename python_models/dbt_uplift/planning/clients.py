"""The clients to score in standard columns, each feature read as the type that the model knows."""

from dataclasses import dataclass

from dbt_uplift.engine import Engine
from dbt_uplift.planning.clock import Clock
from dbt_uplift.planning.periods import find_periods
from dbt_uplift.planning.recipe import Column, Feature, Recipe
from dbt_uplift.planning.sends import period_of
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import NUMERIC, ROW_NUMBER, Query, Table


@dataclass(frozen=True)
class Retyped:
    """A feature that the clients hold as another type than the history did."""

    feature: str
    trained: str
    given: str
    unreadable: str  # the column that holds each value which cannot be read as the model's type


@dataclass(frozen=True)
class Clients(Query):
    id: Column
    is_numbered: bool  # the id is the row's place in a file
    has_periods: bool
    has_clusters: bool
    retyped: list[Retyped]


def clients_query(
    engine: Engine, clients: Table, recipe: Recipe, settings: Settings, clock: Clock
) -> Clients:
    id = clients.find_id(settings.id)
    eligible = clients.find_optional(settings.eligible, "uplift_eligible")
    period = period_of(clients, settings) if clients.setting == "history" else None

    cluster = clients.get(recipe.cluster.name) if recipe.cluster else None

    columns, retyped = {}, []
    for feature in recipe.features:
        column = clients.find(feature.source.name, "uplift_features")
        value = columns[feature.column] = (
            clock.age(clients, column, clock.as_of)
            if feature.is_age
            else clients.as_feature(column, feature)
        )
        if _sort(column) != _sort(feature.source):
            unreadable = f"unreadable_{feature.column}"
            columns[unreadable] = _unreadable(clients, column, feature, value)
            retyped.append(
                Retyped(feature.source.name, _sort(feature.source), _sort(column), unreadable)
            )

    eligibility = clients.as_number(eligible or 1)
    is_filled = f"{clients.as_text(eligible)} is not null" if eligible else "false"
    is_flag = f"coalesce({eligibility} in (0, 1), false)"
    columns |= {
        "client_id": clients.as_id(id),
        "client_text": clients.as_text(id),
        "unit_id": clients.as_text(cluster) if cluster else clients.as_id(id),
        # Unknown consent is no consent.
        "eligible": f"coalesce({eligibility} = 1, false)",
        "has_unreadable_eligibility": f"{is_filled} and not {is_flag}",
    }
    if period:
        columns["period"] = find_periods(engine, clients, period).order
    return Clients(
        clients.source,
        columns,
        id=id,
        is_numbered=id.name == ROW_NUMBER,
        has_periods=period is not None,
        has_clusters=cluster is not None,
        retyped=retyped,
    )


def _sort(column: Column) -> str:
    return "number" if column.kind in NUMERIC else column.kind


def _unreadable(clients: Table, column: Column, feature: Feature, value: str) -> str:
    """Text may spell a number or a date, and a number may be a code. Nothing else converts."""
    text = clients.as_text(column)
    if feature.is_text:
        is_code = column.kind in ("integer", "fraction", "text")
        return "cast(null as string)" if is_code else text
    if column.kind == "text":
        return f"case when {value} is null then {text} end"
    return text
