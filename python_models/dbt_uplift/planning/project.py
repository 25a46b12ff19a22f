"""What dbt knows of this run. The model `uplift_settings` hands it over."""

import json
from dataclasses import dataclass
from typing import Any, Self, TypedDict

import yaml

from dbt_uplift import __version__
from dbt_uplift.planning.settings import DEMO, SHOP, Settings, well_formed
from dbt_uplift.refusal import Refusal, refuse_any

REQUIRED_TO_TRAIN = {
    "history": "the past campaign: a model name, [source, table] or a file. With none, "
    "plan a first test from uplift_clients and uplift_offers",
    "treatment": "the column that says who got which offer",
    "outcome": "the column that holds the conversion or amount",
}


class Location(TypedDict, total=False):
    """Where an input is: one of these."""

    path: str
    relation: str


class Node(TypedDict):
    relation: str  # with `--defer`, perhaps the other environment's
    stored: str | None  # where earlier runs left the rows of a kept table
    description: str
    published: dict[str, str]  # a public model's columns, with their descriptions


@dataclass(frozen=True)
class Project:
    vars: str  # YAML
    trains: bool
    is_demo: bool
    inputs: dict[str, Location]
    nodes: dict[str, Node]  # the package's models
    run_id: str
    target: str
    database: str | None
    schema: str
    use_case: str | None
    builds_host_models: bool

    @classmethod
    def of(cls, row: dict[str, str]) -> Self:
        if row["package_version"] != __version__:
            raise Refusal(
                f"The dbt package uplift is version {row['package_version']}, but the Python "
                f"library dbt-uplift is {__version__}. Install both from the same revision."
            )
        return cls(**json.loads(row["project"]))

    def relation(self, model: str) -> str:
        return self.nodes[model]["relation"]

    def given(self) -> dict[str, Any]:
        """The user's settings, as JSON values. Unknown, missing and malformed ones are refused."""
        # YAML reads a campaign named 2026-03-01 as a date.
        raw = json.loads(json.dumps(yaml.safe_load(self.vars), default=str))
        problems: list[str] = []
        given = well_formed(raw, problems)
        present = {*raw, *self.inputs, *self._demo(raw)}
        if {"clients", "results"} <= present and "history" not in present:  # after a first test
            present |= {"history", "treatment"}
        if self.trains:
            problems += [
                f"uplift_{name} is missing. Set it to {meaning}."
                for name, meaning in REQUIRED_TO_TRAIN.items()
                if name not in present
            ]
        elif not present & {"clients", "history"}:
            problems.append(
                "uplift_clients is missing. Set it to the clients that the model should score."
            )
        if given.get("results") is True and "events" not in given:
            problems.append("uplift_results is true, which needs uplift_events to hold them.")
        if "schema" in given and not self.use_case:
            problems.append(
                "dbt does not pass uplift_schema to a package. Give it in --vars, and add this to "
                "your dbt_project.yml:\n"
                """    models: {uplift: {+schema: "{{ var('uplift_schema', none) }}"}}"""
            )
        if self.trains and given.keys() & {"learner", "baselines"}:
            problems += _unknown_learners(Settings(**given))
        refuse_any(problems)
        return given

    def settings(self) -> Settings:
        given = self.given()
        return Settings(**self._demo(given) | given)

    def _demo(self, given: dict[str, Any]) -> dict[str, Any]:
        if not self.is_demo:
            return {}
        return SHOP if given.get("demo") == "shop" else DEMO


def _unknown_learners(settings: Settings) -> list[str]:
    from dbt_uplift.learning.learners import LEARNERS  # slow to import

    baselines = [name for name in LEARNERS if name != "auto"]
    return [
        f'uplift_{setting} has "{name}", which is not one of: {", ".join(choices)}.'
        for setting, names, choices in [
            ("learner", [settings.learner], list(LEARNERS)),
            ("baselines", settings.baselines or [], baselines),
        ]
        for name in names
        if name not in choices
    ]
