"""What earlier runs stored: models, and frozen campaigns."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.goal import goal_problems
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.settings import of_stages
from dbt_uplift.refusal import Refusal, nearest, refuse_any

FORMAT = 2  # of a row of `uplift_models`


def model_id(parts: dict[str, str]) -> str:
    """The same model gets the same id. A leading letter keeps YAML from reading it as a number."""
    return "m" + hashlib.sha256(json.dumps([FORMAT, parts]).encode()).hexdigest()[:11]


@dataclass(frozen=True)
class Frozen:
    model_id: str
    size: int  # the rows that can be learned from
    controls: int  # of those, the unsent
    days: float  # since 1970, when it goes out
    window_days: int | None
    new_offers: list[str]  # which were sent with no score
    has_global_holdout: bool

    @property
    def sent_at(self) -> datetime:
        # Days in double precision are exact to the millisecond, but not to the microsecond.
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=round(self.days * 864e5))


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

    def campaigns(self) -> dict[str, Frozen]:
        table = self.project.nodes["uplift_assignments"]["stored"]
        # An earlier release's table gains these columns only later in the run.
        is_timed = table and "sent_at" in self.engine.query(f"select * from {table}").columns
        sent_at, window = ("sent_at", "window_days") if is_timed else ("null", "null")
        days = self.engine.dialect.epoch_days.format(f"min(coalesce({sent_at}, assigned_at))")
        rows = self._read(
            "uplift_assignments",
            f"campaign, min(model_id) as model_id, count(if(propensity > 0, 1, null)) as size,"
            " count(if(propensity > 0 and not is_sent, 1, null)) as controls,"
            f" {days} as days, min(cast({window} as int)) as window_days,"
            " array_agg(distinct if(is_sent and expected_uplift is null, offer, '')) as new_offers,"
            " bool_or(role = 'global_holdout') as has_global_holdout",
            "group by campaign order by campaign",
        )
        for row in rows:
            row["new_offers"] = sorted(filter(None, row["new_offers"]))
        return {row.pop("campaign"): Frozen(**row) for row in rows}

    def _newest_first(self) -> list[str]:
        """Training a stored model again adds no row, but it renews the evidence."""
        moment = self.engine.dialect.epoch_days.format("trained_at") + " as moment"
        times = {
            row["model_id"]: row["moment"]
            for row in self._read("uplift_models", f"model_id, {moment}", "where learner <> 'none'")
        }
        for row in self._read("uplift_evidence", f"distinct model_id, {moment}"):
            if row["model_id"] in times:
                times[row["model_id"]] = row["moment"]
        return sorted(times, key=times.__getitem__, reverse=True)

    def _read(self, model: str, columns: str, rest: str = "") -> list[dict[str, Any]]:
        table = self.project.nodes[model]["stored"]
        return fetch(self.engine, f"select {columns} from {table} {rest}") if table else []


def check_same_training(given: dict[str, Any], model_id: str, recipe: Recipe) -> None:
    # These may be said later, where the training did not need them.
    trained: dict[str, Any] = recipe.settings | {
        "goal": recipe.goal or "increase",
        "cost_is": recipe.cost_is or given.get("cost_is"),
    }
    if isinstance(cost := given.get("cost"), dict) and isinstance(trained.get("cost"), dict):
        trained["cost"] = cost | trained["cost"]  # it may have gained a new offer
    problems = [
        f"uplift_{name} is {json.dumps(value)}, but the model {model_id} was trained with "
        f"{json.dumps(trained.get(name))}. Leave it out, or leave out uplift_model to train again."
        for name, value in of_stages(given, "training").items()
        if value != trained.get(name)
    ]
    refuse_any(problems + goal_problems(recipe.outcome.name, recipe.goal or given.get("goal")))
