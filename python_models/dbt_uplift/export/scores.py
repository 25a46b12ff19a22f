"""The query that gives the rows of `uplift_scores`, finished as `steps.scores` finishes them."""

from dataclasses import dataclass
from typing import Any

from dbt_uplift.events.features import name_features
from dbt_uplift.export.columns import Columns
from dbt_uplift.export.dialects import Target
from dbt_uplift.export.formulas import Compiler
from dbt_uplift.export.keys import Keys
from dbt_uplift.export.program import ZERO, Program
from dbt_uplift.learning.fitted import Model
from dbt_uplift.learning.storage import loads
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.table import Table
from dbt_uplift.sql import number
from dbt_uplift.steps.diagnostics import stored_levels, stored_table
from dbt_uplift.steps.support import LEAST_RELATIVE_PROPENSITY


@dataclass(frozen=True)
class Scoring:
    """A model, and what this run scored with."""

    stored: dict[str, Any]  # its row of `uplift_models`
    names: list[str]  # of the encoded features
    clients: Table
    id: str
    send_cost: list[float]
    zone: str
    day: int | None  # of `uplift_as_of`

    def select(self, target: Target) -> str:
        program, recipe = Program(target), Recipe.loads(self.stored["settings"])
        model, keys = loads(self.stored["parameters"], Model), self._keys(program, recipe)
        compiler, offers = Compiler(program, keys, model.periods), len(recipe.offers)

        def values(name: str, size: int = offers) -> list[str]:
            means = compiler.mean(model.formulas[name]) if name in model.formulas else [ZERO]
            return means * (size // len(means))

        def with_send_cost(name: str, sign: str) -> list[str]:
            pairs = zip(values(name), self.send_cost, strict=True)
            return [f"{value} {sign} {number(cost)}" for value, cost in pairs]

        def by_offer(each: list[str]) -> str:
            cases = " ".join(f"when {arm} then {sql}" for arm, sql in enumerate(each, start=1))
            return f"case offers.arm {cases} end" if offers > 1 else each[0]

        (baseline,), uplift = values("baseline", 1), values("uplift")
        if recipe.is_conversion and self.stored["format_version"] > 1:
            baseline = program.define(f"least(greatest({baseline}, 0e0), 1e0)")
            uplift = [f"least(greatest({each}, -{baseline}), 1e0 - {baseline})" for each in uplift]
        has_profit = recipe.has_revenue and "profit_uplift" in model.formulas
        outputs = {
            "client_id": program.read(program.column(self.id)),
            "offer": f"cast({by_offer(list(map(program.text, recipe.offers)))} as text)",
            "uplift": by_offer(uplift),
            "profit_uplift": (
                by_offer(with_send_cost("profit_uplift", "-"))
                if has_profit
                else "cast(null as double)"
            ),
            "baseline": f"{recipe.offset}e0 - {baseline}" if recipe.sign < 0 else baseline,
            "expected_cost": by_offer(with_send_cost("expected_cost", "+")),
            "supported": by_offer(self._supported(program, keys, values("propensity", offers + 1))),
        }
        arms = " union all ".join(f"select {arm + 1} as arm" for arm in range(offers))
        return program.select(outputs, f"\ncross join ({arms}) as offers" if offers > 1 else "")

    def _keys(self, program: Program, recipe: Recipe) -> Keys:
        built = [each for feed in name_features(recipe.feeds).values() for each in feed]
        caps = {each.name: each.most for each in built if each.most}
        columns = Columns(program, self.clients, self.zone, self.day, caps)
        return Keys(columns, self.names, recipe.features, stored_levels(self.stored["encodings"]))

    def _supported(self, program: Program, keys: Keys, chances: list[str]) -> list[str]:
        diagnostics = self.stored["diagnostics"]
        arms = sorted(stored_table(diagnostics, "uplift_arms"), key=lambda arm: arm["arm"])
        control, *offers = (
            f"{chance} >= {number(LEAST_RELATIVE_PROPENSITY * arm['share'])}"
            for chance, arm in zip(chances, arms, strict=True)
        )
        within = [
            program.define(keys.is_within(ends["column_name"], ends["low"], ends["high"]))
            for ends in stored_table(diagnostics, "ranges")
            if ends["low"] is not None
        ]
        for_all = program.define(" and ".join([control, *within]))
        return [f"{for_all} and {offer}" for offer in offers]
