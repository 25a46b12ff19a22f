"""Which of the history's columns are features, and of what kind."""

import json
from dataclasses import replace
from typing import Any

from dbt_uplift.planning.recipe import Feature
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import KINDS, Table
from dbt_uplift.refusal import Refusal

MOST_FEATURES = 1000
FEATURE_KINDS: dict[str, Any] = {"text": "category", "date": "date"}


def find_features(history: Table, settings: Settings) -> list[Feature]:
    orders = {
        history.find(name, "uplift_ordinal").name: list(dict.fromkeys(map(str, levels)))
        for name, levels in settings.ordinal.items()
    }
    features = []
    for position, name in enumerate(_names(history, settings)):
        source = history.find(name, "uplift_features", list(KINDS))
        kind: Any = "ordinal" if source.name in orders else FEATURE_KINDS.get(source.kind, "number")
        is_text, levels = kind in ("category", "ordinal"), orders.get(source.name, [])
        feature = Feature(source.name, f"f_{position}", source, kind, is_text, levels)
        if kind == "date" and settings.sent_at:
            feature = replace(feature, name=f"{source.name}_days_ago", kind="number", is_age=True)
        features.append(feature)
    return features


def _names(history: Table, settings: Settings) -> list[str]:
    """Sorted, so that the order of the columns changes no score."""
    excluded = {history.find(name, "uplift_exclude").name.lower() for name in settings.exclude}
    taken = excluded.union(settings.columns_with_a_role())
    free = [name for name in history.names if name.lower() not in taken]
    listed = free if settings.features == "all" else settings.features or []
    names = sorted(
        {name.lower(): name for name in [*listed, *history.built]}.values(), key=str.lower
    )
    names = [name for name in names if name.lower() not in excluded]

    if not names:
        history.problems.append(
            "uplift_features is missing. List only what was known before the offer was sent. The "
            f"columns with no other role are:\n    uplift_features: {json.dumps(free)}"
        )
    if len(names) > MOST_FEATURES:
        raise Refusal(
            f"There are {len(names)} features, and the limit is {MOST_FEATURES}. "
            "List fewer in uplift_features."
        )
    return names
