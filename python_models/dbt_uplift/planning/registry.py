"""What earlier runs stored: models, and frozen campaigns."""

import json
from dataclasses import dataclass
from typing import Any

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.settings import of_stages
from dbt_uplift.refusal import Refusal, nearest, refuse_any

FORMAT = 2  # of a row of `uplift_models`


@dataclass(frozen=True)
class Registry:
    engine: Engine
    project: Project

    def model_named(self, name: str) -> str:
        ids = self._newest_first()
        if not ids:
            raise Refusal(
                "uplift_model is set, but this warehouse holds no model. "
                "Run once without it to train one."
            )
        if name != "latest" and name not in ids:
            raise Refusal(
                f'uplift_model "{name}" is not in uplift_models. '
                f'Did you mean "{nearest(name, ids)}", or latest?'
            )
        return ids[0] if name == "latest" else name

    def recipe(self, model_id: str) -> Recipe:
        chosen = f"where model_id = {self.engine.dialect.literal(model_id)}"
        rows = self._read("uplift_models", "format_version, settings", chosen)
        if not rows:
            raise Refusal(f"The model {model_id} is not in uplift_models. Restore its row.")
        if rows[0]["format_version"] > FORMAT:
            raise Refusal(f"The model {model_id} was stored by a later dbt-uplift. Upgrade.")
        return Recipe.loads(rows[0]["settings"])

    def campaigns(self) -> dict[str, str]:
        """The model of each frozen campaign."""
        rows = self._read("uplift_assignments", "distinct campaign, model_id", "order by campaign")
        return {row["campaign"]: row["model_id"] for row in rows}

    def _newest_first(self) -> list[str]:
        """Training a stored model again adds no row, but it renews the evidence."""
        moment = self.engine.dialect.epoch_days.format("trained_at") + " as moment"
        times = {
            row["model_id"]: row["moment"]
            for row in self._read("uplift_models", f"model_id, {moment}")
        }
        for row in self._read("uplift_evidence", f"distinct model_id, {moment}"):
            if row["model_id"] in times:
                times[row["model_id"]] = row["moment"]
        return sorted(times, key=times.__getitem__, reverse=True)

    def _read(self, model: str, columns: str, rest: str = "") -> list[dict[str, Any]]:
        table = self.project.nodes[model]["stored"]
        return fetch(self.engine, f"select {columns} from {table} {rest}") if table else []


def check_same_training(given: dict[str, Any], model_id: str, recipe: Recipe) -> None:
    refuse_any(
        [
            f"uplift_{name} is {json.dumps(value)}, but the model {model_id} was trained with "
            f"{json.dumps(recipe.settings.get(name))}. Leave it out, or leave out uplift_model "
            "to train again."
            for name, value in of_stages(given, "training").items()
            if value != recipe.settings.get(name)
        ]
    )
