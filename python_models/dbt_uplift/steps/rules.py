"""The rows of `uplift_rule_search`: the rules, and what they and their like do on held-out rows."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from dbt_uplift.engine import Engine, Relation, fetch
from dbt_uplift.explaining.conditions import Writer
from dbt_uplift.explaining.policy_tree import Choices, Rule, find_rules, rule_of
from dbt_uplift.explaining.scales import Encoded, Scale, scales_of
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.planning.table import Table
from dbt_uplift.steps import arrays
from dbt_uplift.steps.decision import decided
from dbt_uplift.steps.diagnostics import stored_levels, stored_table

OPTION_COLUMNS = ["client_id", "offer", "gain", "cost"]
SCHEMA = pa.schema(
    {"row_key": pa.int64(), "rule": pa.int32()}
    | dict.fromkeys(["offer", "condition", "description"], pa.string())
    | dict.fromkeys(["clients", "eligible_clients"], pa.int64())
)


@threadpool_limits.wrap(limits=1)  # DuckDB has the other cores
def search(
    engine: Engine,
    plan_row: Relation,
    caps_row: Relation,
    active_model: Relation,
    client_sample: Relation,
    sample_options: Relation,
    heldout_options: Relation,
    dr_scores: Relation,
) -> Any:
    plan, caps = decided(engine, plan_row), decided(engine, caps_row)
    if caps["is_first_test"]:
        return engine.result(SCHEMA.empty_table())
    stored = arrays.single_row(engine, active_model.select("encodings", "diagnostics"))
    kept = [row["column_name"] for row in stored_table(stored["diagnostics"], "ranges")]
    names = kept or arrays.feature_names(client_sample.columns)
    sample = engine.collect(client_sample.select("client_id", "is_for_deciles", "eligible", *names))
    sample = sample.sort_by("client_id")
    listed = dict(zip(names, arrays.features(sample).T, strict=True))
    features = Recipe.loads(json.dumps(plan["recipe"])).features
    finder = Finder(scales_of(features, stored_levels(stored["encodings"]), listed), caps)

    options = engine.collect(sample_options.select(*OPTION_COLUMNS, "eligible", "supported"))
    # Nothing is known of an unsupported client, so a rule that reaches one is the worse for it.
    gain = pc.if_else(options["supported"], options["gain"], pc.negate(pc.abs(options["gain"])))
    own = {"gain": gain, "weight": options["eligible"], "size": np.ones(len(options))}
    options = pa.table({name: options[name] for name in OPTION_COLUMNS} | own)
    rules = finder.rules(options, sample["client_id"], listed)
    rules.sort(key=lambda rule: rule.action or np.inf)

    clients = Table.of(engine, "clients", plan["clients"]["source"], [])
    conditions = [Writer(clients, plan["day"]).condition(rule) for rule in rules]
    if caps["has_same_clients"]:
        counts = _counts(engine, plan["clients"], [each.sql for each in conditions])
    else:
        counts = _estimates(sample, rule_of(rules, listed, len(sample)), caps["counts"]["clients"])
    found = [
        {"rule": place + 1, "offer": finder.actions[rule.action]}
        | {"condition": condition.sql, "description": condition.words}
        | counts.get(place, {"clients": 0, "eligible_clients": 0})
        for place, (rule, condition) in enumerate(zip(rules, conditions, strict=True))
    ]
    heldout = _heldout(engine, finder, rules, kept, heldout_options, dr_scores)
    tables = [pa.Table.from_pylist(found, SCHEMA), heldout]
    return engine.result(pa.concat_tables(tables, promote_options="default"))


@dataclass(frozen=True)
class Finder:
    scales: list[Scale]
    caps: dict[str, Any]

    @property
    def actions(self) -> list[str | None]:
        return [None, *self.caps["scored_offers"]]

    def rules(self, options: pa.Table, ids: pa.ChunkedArray, rows: Encoded) -> list[Rule]:
        """For the rows that have options, under the same caps for each client as the list's."""
        options = options.filter(pc.is_in(options["client_id"], ids))
        if self.caps["is_held_back"] or not len(options):
            return [Rule({}, 0)]
        places = np.asarray(pc.index_in(options["client_id"], ids))
        reached, first, row = np.unique(places, return_index=True, return_inverse=True)
        action = np.asarray(pc.index_in(options["offer"], pa.array(self.actions)))
        gain, cost, weight, size = arrays.matrix(options, ["gain", "cost", "weight", "size"]).T
        scale = size[first].sum() / max(self.caps["counts"]["reached"], 1)

        uses, prices = [gain], []
        for cap, subject, allowed, price in self._limits():
            use = cost if cap == "budget" else np.ones_like(cost)
            is_covered = action == self.actions.index(subject) if cap == "stock" else True
            uses.append(use * is_covered / max(allowed * scale, 1e-12))
            prices.append(price * max(allowed * scale, 1e-12))
        values = np.zeros((len(reached), len(self.actions), len(uses)))
        values[row, action] = (weight * np.array(uses)).T
        own = {name: column[reached] for name, column in rows.items()}
        return find_rules(self.scales, Choices(own, values, np.array(prices)))

    def _limits(self) -> list[tuple[str, str, float, float]]:
        """Rules cannot see a client's group, so the groups' budgets count as one."""
        found = [
            (cap, subject, left, price)
            for cap in ("stock", "max_clients")
            for subject, _, left, price in self.caps["limits"][cap]
            if cap != "stock" or subject in self.actions
        ]
        if budgets := self.caps["limits"]["budget"]:
            whole = sum(left for _, _, left, _ in budgets)
            worth = sum(left * price for _, _, left, price in budgets)
            found.append(("budget", "", whole, worth / (whole or 1)))
        return found


def _heldout(
    engine: Engine,
    finder: Finder,
    rules: list[Rule],
    names: list[str],
    heldout_options: Relation,
    dr_scores: Relation,
) -> pa.Table:
    """Each row's rule, and its offer under rules found from scores that never saw its outcome."""
    kept = engine.collect(
        dr_scores.filter("features is not null").select("row_key", "fold", "features")
    )
    if not len(kept):
        return SCHEMA.empty_table()
    options = engine.collect(
        heldout_options.filter("weight > 0 and is_eligible").select(
            *OPTION_COLUMNS, "weight", "size"
        )
    )
    past = np.asarray(pc.list_flatten(kept["features"]), np.float32).reshape(len(kept), len(names))
    fold, action = arrays.column(kept, "fold"), np.zeros(len(kept), int)
    for number in np.unique(fold):
        rows = dict(zip(names, past[fold == number].T, strict=True))
        own = finder.rules(options, kept["row_key"].filter(fold == number), rows)
        actions = np.array([rule.action for rule in own])
        action[fold == number] = actions[rule_of(own, rows, np.sum(fold == number))]
    return pa.table(
        {
            "row_key": kept["row_key"],
            "rule": rule_of(rules, dict(zip(names, past.T, strict=True)), len(kept)) + np.int32(1),
            "offer": pa.array(finder.actions, pa.string()).take(action),
        }
    )


def _counts(engine: Engine, clients: dict[str, Any], conditions: list[str]) -> dict[int, Any]:
    """By the conditions themselves, on each client's newest row."""
    columns = clients["columns"]
    cases = " ".join(f"when {sql} then {place}" for place, sql in enumerate(conditions))
    newness = "1"
    if clients["has_periods"]:
        newness = (
            f"row_number() over (partition by {columns['client_id']}"
            f" order by {columns['period']} desc)"
        )
    rows = fetch(
        engine,
        f"""select place, count(*) as clients, count(if(eligible, 1, null)) as eligible_clients
        from (
            select case {cases} end as place, {columns["eligible"]} as eligible,
                {newness} as newness
            from {clients["source"]}
        ) as ruled
        where newness = 1 group by place""",
    )
    return {row.pop("place"): row for row in rows}


def _estimates(sample: pa.Table, places: np.ndarray, clients: int) -> dict[int, Any]:
    """From the sample, once the input is no longer the one that was scored."""
    is_fair, eligible = (arrays.column(sample, name) for name in ("is_for_deciles", "eligible"))
    each = clients / max(is_fair.sum(), 1)
    return {
        place: {
            "clients": round(each * np.sum(is_fair & (places == place))),
            "eligible_clients": round(each * np.sum(is_fair & eligible & (places == place))),
        }
        for place in np.unique(places)
    }
