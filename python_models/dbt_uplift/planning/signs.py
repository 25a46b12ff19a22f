"""Signs in the history that the campaign was not run, or not exported, as the settings say."""

import re
from typing import Any

from dbt_uplift.engine import Engine
from dbt_uplift.planning.clusters import hidden_design_effect
from dbt_uplift.planning.recipe import Column, Recipe
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import Query, Table

SAMPLE_ROWS = 60_000
MOST_COLUMNS = 40  # of the features that tell rows apart, and of those that may be groups
WEIGHT_NAMES = r"(?i).*(weight|wgt).*|w|wt"


def unnamed_design(
    engine: Engine, history: Table, query: Query, size: int, recipe: Recipe, settings: Settings
) -> list[str]:
    named = {*settings.columns_with_a_role(), *map(str.lower, recipe.allow)}
    free = [c for c in map(history.get, history.names) if c and c.name.lower() not in named]
    weights = [] if recipe.weight else [c for c in free if re.fullmatch(WEIGHT_NAMES, c.name)]
    groups = [] if recipe.cluster else [c for c in free if c.kind in ("text", "integer")]
    # A store is more often a spare column than a feature.
    features = [feature.source for feature in recipe.features]
    groups = sorted(groups, key=features.__contains__)[:MOST_COLUMNS]
    rows, share = _sample(engine, history, query, size, recipe, weights, groups)

    problems = [
        f'"{column.name}" looks like a weight that undoes a sampling: it differs between those '
        "who converted and the rest. Name it in uplift_weight or, if it is none, in uplift_allow."
        for place, column in enumerate(weights)
        if _follows_outcome(rows, f"weight_{place}")
    ]
    problems += [
        f'The arms were assigned by "{column.name}", whose clients also respond alike, so '
        f"intervals would be about {effect**0.5:.1f} times too narrow. Name it in uplift_cluster "
        "or, if each client was assigned alone, in uplift_allow."
        for place, column in enumerate(groups)
        if (effect := hidden_design_effect(rows, f"group_{place}", share))
    ]
    arms = [] if recipe.cluster else enumerate([recipe.control, *recipe.offers])
    copied = [
        f'Rows of the arm "{label}" look copied, as if to balance the history: a model would be '
        "tested on rows that it has seen. Keep each client once, as no balancing is needed. If the "
        "copies are meant, name the column of their original in uplift_cluster."
        for arm, label in arms
        if _has_copies(rows, arm, share)
    ]
    return copied or problems


def _sample(
    engine: Engine,
    history: Table,
    query: Query,
    size: int,
    recipe: Recipe,
    weights: list[Column],
    groups: list[Column],
) -> tuple[Any, float]:
    """A pandas frame with each client at most once, and the share of the history that it holds."""
    parts, hashed = -(-size // SAMPLE_ROWS), engine.dialect.hash.format
    profile = ", ".join(query.columns[each.column] for each in recipe.features[:MOST_COLUMNS])
    columns = {name: query.columns[name] for name in ("arm", "outcome")}
    columns |= {"client": hashed(recipe.id.sql), "profile": hashed(profile)}
    columns |= {f"weight_{n}": history.as_number(column) for n, column in enumerate(weights)}
    columns |= {f"group_{n}": history.as_text(column) for n, column in enumerate(groups)}
    selected = ", ".join(f"{value} as {name}" for name, value in columns.items())
    chosen = f"where {hashed(recipe.id.sql)} % {parts} = 0"
    rows = engine.collect(engine.query(f"select {selected} from {history.source} {chosen}"))
    frame = rows.to_pandas().dropna(subset=["arm", "outcome"])
    return frame.drop_duplicates("client"), 1 / parts


def _follows_outcome(rows: Any, weight: str) -> bool:
    means = rows.groupby(rows.outcome != 0)[weight].mean()
    return bool((rows[weight] > 0).all() and means.max() > 1.5 * means.min())


def _has_copies(rows: Any, arm: int, sampled_share: float) -> bool:
    """Real twins are about as common across outcomes and arms as within them. Copies are not."""
    is_own, converted = rows.arm == arm, rows.outcome != 0
    own = rows[is_own & converted]
    sizes = own.groupby(["profile", "outcome"]).size()
    twins, profiles = sizes @ (sizes - 1), own.profile.value_counts()
    if twins < 40 or sizes[sizes > 1].sum() < 0.05 * sampled_share * len(own):
        return False
    rates = [
        profiles.reindex(others, fill_value=0).mean() / len(own)
        for others in (rows.profile[is_own & ~converted], rows.profile[~is_own & converted])
        if len(others)
    ]
    return bool(rates and twins / (len(own) * (len(own) - 1)) > 4 * max(rates))
