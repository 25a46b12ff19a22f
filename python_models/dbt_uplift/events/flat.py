"""The user's inputs joined with what events give: the flat tables that `uplift_plan` reads."""

from dataclasses import dataclass

from dbt_uplift.events.features import EventFeature
from dbt_uplift.events.measures import Measure
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.table import SEND_TIME, Table
from dbt_uplift.sql import Dialect


@dataclass(frozen=True)
class Joins:
    """Each method gives SQL that can follow `from`."""

    project: Project
    dialect: Dialect
    features: list[EventFeature]
    measures: list[Measure]  # in the order of the columns of `uplift_event_outcomes`

    def history(self, table: Table, key: str, measures: list[Measure]) -> str:
        """Only the sends that are covered. A row with no id stays, for the checks to name it."""
        self._check_names(table, [measure.name for measure in measures])
        columns = [*self._own(table), *self._features(), *self._measures(measures)]
        return f"""(
            select {", ".join(columns)}
            from (select *, {key} as uplift_key from {table.source}) as given
            left join {self.project.relation("uplift_event_outcomes")} as outcomes
                on given.uplift_key = outcomes.client_id and given.{SEND_TIME} = outcomes.sent_time
                and outcomes.campaign is null
            {self._join_features("given.uplift_key", f"given.{SEND_TIME}")}
            where outcomes.client_id is not null or given.uplift_key is null
        ) as flat"""

    def clients(self, table: Table, key: str, as_of: int) -> str:
        self._check_names(table, [])
        return f"""(
            select {", ".join([*self._own(table), *self._features()])}
            from (select *, {key} as uplift_key from {table.source}) as given
            {self._join_features("given.uplift_key", str(as_of))}
        ) as flat"""

    def frozen(self) -> str:
        columns = ["outcomes.campaign", "cast(outcomes.client_id as string) as client_id"]
        return f"""(
            select {", ".join([*columns, *self._features(), *self._measures(self.measures)])}
            from {self.project.relation("uplift_event_outcomes")} as outcomes
            {self._join_features("outcomes.client_id", "outcomes.sent_time")}
            where outcomes.campaign is not null
        ) as flat"""

    def _own(self, table: Table) -> list[str]:
        return [f"given.{self.dialect.identifier(name)}" for name in table.types]

    def _features(self) -> list[str]:
        names = [(self.dialect.identifier(each.name), each.most) for each in self.features]
        # least() skips NULL, so never is as long ago.
        return [
            f"least(f.{name}, {most}) as {name}" if most else f"f.{name}" for name, most in names
        ]

    def _measures(self, measures: list[Measure]) -> list[str]:
        return [
            f"outcomes.measure_{self.measures.index(each)} as {self.dialect.identifier(each.name)}"
            for each in measures
        ]

    def _join_features(self, key: str, time: str) -> str:
        return (
            f"left join {self.project.relation('uplift_event_features')} as f"
            f" on {key} = f.client_id and {time} = {self.dialect.micros.format('f.as_of')}"
        )

    def _check_names(self, table: Table, measures: list[str]) -> None:
        table.problems.extend(
            f'uplift_{table.setting} has a column "{name}", which is also built from '
            "uplift_events. Rename the column, or the events."
            for name in [*measures, *(feature.name for feature in self.features)]
            if table.get(name)
        )
