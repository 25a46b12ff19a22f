"""A text file has no types, so it is read by the roles of its columns."""

from dataclasses import replace

from dbt_uplift.files.columns import Columns
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import Table


def texts_of_model(recipe: Recipe | None) -> frozenset[str]:
    sources = [feature.source for feature in recipe.features] if recipe else []
    return frozenset(source.name.lower() for source in sources if source.kind == "text")


def texts_of_table(history: Table | None) -> frozenset[str]:
    columns = map(history.get, history.names) if history else ()
    return frozenset(column.name.lower() for column in columns if column and column.kind == "text")


def file_columns(settings: Settings, texts: frozenset[str]) -> Columns:
    listed = settings.features if isinstance(settings.features, list) else []
    roles = settings.columns_with_a_role()
    return Columns(
        named=frozenset([*roles, *map(str.lower, listed)]),
        id=(settings.id or "client_id").lower(),
        labels=frozenset(
            name.lower() for name in (settings.treatment, settings.cluster, "campaign") if name
        ),
        times=frozenset([settings.sent_at.lower()] if settings.sent_at else []),
        excluded=frozenset(map(str.lower, settings.exclude)),
        reads_all=settings.features == "all",
        texts=texts.difference(roles),
    )


def result_columns(settings: Settings, frozen: dict[str, Recipe]) -> Columns:
    columns = file_columns(replace(settings, features=None), frozenset())
    terms = (name for recipe in frozen.values() for name in recipe.amount_names)
    return replace(columns, named=columns.named.union(terms))
