"""The clients to score in standard columns, each feature read as the type that the model knows."""

from dataclasses import dataclass

from dbt_uplift.engine import Engine
from dbt_uplift.planning.arms import named, with_new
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
    eligibility: dict[str, str]  # if it differs by offer, each one's column


def clients_query(
    engine: Engine, clients: Table, recipe: Recipe, settings: Settings, clock: Clock
) -> Clients:
    id = clients.find_id(settings.id)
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

    by_offer, eligibility = _eligibility(
        clients, with_new(recipe.offers, settings.offers), settings
    )
    columns |= {
        "client_id": clients.as_id(id),
        "client_text": clients.as_text(id),
        "unit_id": clients.as_text(cluster) if cluster else clients.as_id(id),
        **eligibility,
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
        eligibility=by_offer,
    )


def _eligibility(
    clients: Table, offers: list[str], settings: Settings
) -> tuple[dict[str, str], dict[str, str]]:
    """The column of each offer that has its own, and all the columns' expressions."""
    given, faults = settings.eligible, ["false"]

    def flag(name: str | bool) -> str:
        if not isinstance(name, str):
            return str(name).lower()
        column = clients.find(name, "uplift_eligible")
        value = clients.as_number(column)
        faults.append(
            f"{clients.as_text(column)} is not null and not coalesce({value} in (0, 1), false)"
        )
        return f"coalesce({value} = 1, false)"  # unknown consent is no consent

    names, flags = {}, {}
    if isinstance(given, dict):
        found = named(given, "eligible", offers, clients.problems)
        names = {offer: f"eligible_{arm}" for arm, offer in enumerate(offers, start=1)}
        flags = {names[offer]: flag(found.get(offer, False)) for offer in offers}
    flags["eligible"] = (
        f"({' or '.join(flags.values())})" if names else flag(str(given) if given else True)
    )
    return names, flags | {"has_unreadable_eligibility": " or ".join(faults)}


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
