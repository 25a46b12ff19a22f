"""What `uplift_event_plan` hands to `uplift_plan`, once the tables of events are built."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from dbt_uplift.planning.context import Context, Opened
from dbt_uplift.planning.recipe import FeedFeatures
from dbt_uplift.planning.table import Table
from dbt_uplift.refusal import Caution


@dataclass(frozen=True)
class Built:
    # SQL that can follow `from`. Features and measures are columns in it, by their names.
    history: str | None
    clients: str
    frozen: str
    results: str | None  # as the user gave them
    clients_setting: str
    client_files: list[str]
    feeds: list[FeedFeatures]
    features: list[str]
    measures: list[str]
    next_send: str
    waiting: dict[str, str]  # campaigns that the events do not read out, and until what
    next_waits_until: str
    unfit: dict[str, str]  # campaigns that this training cannot learn from, and why
    too_late_to_freeze: str | None
    cautions: list[Caution]

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Self:
        feeds = [FeedFeatures(**each) for each in stored["feeds"]]
        cautions = [Caution(*each) for each in stored["cautions"]]
        return replace(cls(**stored), feeds=feeds, cautions=cautions)

    def resume(self, context: Context) -> Context:
        """With the same "now" as the features have."""
        clock = replace(context.clock, next_send=datetime.fromisoformat(self.next_send))
        return replace(context, clock=clock, cautions=self.cautions)

    def table(self, context: Context, setting: str, source: str) -> Table:
        table = Table.of(context.engine, setting, source, context.inputs.problems)
        return replace(table, built=self.features)

    def open(self, context: Context) -> Opened:
        return Opened(
            self.table(context, "history", self.history) if self.history else None,
            self.table(context, self.clients_setting, self.clients),
            self.table(context, "results", self.results) if self.results else None,
            self.client_files,
        )
