"""Arms that were assigned by group: store, city, household."""

from typing import Any

import numpy as np

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.recipe import Column
from dbt_uplift.planning.table import Table

LEAST_CLUSTERS = 4  # in each arm
LEAST_AGREEMENT = 0.95
LEAST_DESIGN_EFFECT = 1.3


def degrees_of_freedom(engine: Engine, history: Table, cluster: Column, treatment: Column) -> float:
    """As if each arm had the smallest one's clusters. Uneven ones count as fewer (Kish's size)."""
    arms = fetch(
        engine,
        f"""select arm, count(*) as clusters, power(sum(size), 2) / sum(power(size, 2)) as effective
        from (
            select {history.as_text(treatment)} as arm, count(*) as size from {history.source}
            group by {history.as_text(treatment)}, {cluster.sql}
        ) as clusters
        where arm is not null group by arm""",
    )
    history.problems.extend(
        f'The arm "{arm["arm"]}" has {arm["clusters"]} clusters of "{cluster.name}". Chance cannot '
        f"be told from an effect with fewer than {LEAST_CLUSTERS}."
        for arm in arms
        if arm["clusters"] < LEAST_CLUSTERS
    )
    return round(max(2, 2 * (min(arm["effective"] for arm in arms) - 1)), 1)


def hidden_design_effect(rows: Any, group: str, sampled_share: float) -> float | None:
    """How much larger the variance is, if whole groups were assigned and respond alike.

    `rows` is a pandas sample of clients, with `arm`, `outcome` and the `group` column.
    """
    if rows[group].notna().mean() < 0.9:
        return None
    rows = rows[rows[group].notna()]
    groups, is_sent = rows[group].factorize()[0], (rows.arm > 0).to_numpy()
    sizes = np.bincount(groups).astype(float)
    for side in (is_sent, ~is_sent):
        own = np.bincount(groups, side)
        pairs = own @ (sizes - 1)
        if np.count_nonzero(own) < 3 or pairs < 60 or own @ (own - 1) < LEAST_AGREEMENT * pairs:
            return None

    residual = (rows.outcome - rows.groupby("arm").outcome.transform("mean")).to_numpy()
    together = (np.bincount(groups, residual) ** 2).sum() - residual @ residual
    chance = residual.var() * np.sqrt(2 * sizes @ (sizes - 1))
    if together <= 3 * chance:
        return None
    effect = 1 + together / (residual @ residual) / sampled_share
    return float(effect) if effect > LEAST_DESIGN_EFFECT else None
