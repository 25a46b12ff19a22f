"""A finished run, as the outputs see it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.planning.plan import Pending
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.results import Terms
from dbt_uplift.warehouse import Warehouse


@dataclass(frozen=True)
class Run:
    engine: Engine
    project: Project
    warehouse: Warehouse
    scored_by: str  # the id of the last full run
    folder: Path
    parquet: bool
    campaign: str | None
    budget: float | None
    max_clients: int | None
    holdout: float
    confidence: float
    is_held_back: bool
    clients_to_settle: int | None
    outcome: str
    is_conversion: bool
    lowers_outcome: bool
    periods: str | None  # one, ordered or unordered
    score_period: str | None
    offers: list[str]  # that the model scores
    live_offers: list[str]  # those of them that may be sent now
    new_offers: dict[str, float]  # each with the spend to expect on a send
    harms: list[str]
    is_first_test: bool
    base_rate: float
    wanted_effect: float
    left_alone: dict[str, int]  # the clients who are resting, and the global_holdout
    targets: list[str]  # the last one decides the audience
    terms: dict[str, Terms]  # of each campaign that is read out
    pending: dict[str | None, str]  # what each other one waits for, as in the plan

    @classmethod
    def of(
        cls, engine: Engine, project: Project, plan: dict[str, Any], caps: dict[str, Any]
    ) -> Run:
        settings, recipe = project.settings(), plan["recipe"]
        terms = [Terms(*each) for each in plan["results"]["terms"]] if plan["results"] else []
        return cls(
            engine=engine,
            project=project,
            warehouse=Warehouse.of(engine, project),
            scored_by=plan["run_id"],
            folder=Path(caps["folder"]),
            parquet=settings.parquet,
            campaign=caps["campaign"],
            budget=caps["whole_budget"],
            max_clients=settings.max_clients,
            holdout=caps["holdout"],
            confidence=settings.confidence,
            is_held_back=caps["is_held_back"],
            clients_to_settle=caps["clients_to_settle"],
            outcome=recipe["outcome"]["name"],
            is_conversion=recipe["is_conversion"],
            lowers_outcome=recipe["goal"] == "decrease",
            periods=recipe["periods"],
            score_period=recipe["score_period"],
            offers=recipe["offers"],
            live_offers=caps["scored_offers"],
            new_offers=caps["new_costs"],
            harms=[harm["name"] for harm in recipe["harms"]],
            is_first_test=caps["is_first_test"],
            base_rate=caps["base_rate"],
            wanted_effect=caps["wanted_effect"],
            left_alone={name: caps["counts"][name] for name in ("resting", "global_holdout")},
            targets=recipe["targets"],
            terms={each.campaign: each for each in terms},
            pending={each[0]: Pending(*each).until for each in plan["pending"]},
        )

    def table(self, model: str) -> Relation:
        return self.engine.query(f"select * from {self.project.relation(model)}")
