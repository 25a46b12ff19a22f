"""The row of `uplift_caps`: the brief, with what its caps leave for the audience."""

from typing import Any

from dbt_uplift.engine import Engine, Relation, fetch
from dbt_uplift.planning.project import Project
from dbt_uplift.steps.arrays import single_row
from dbt_uplift.steps.decision import decide, decided
from dbt_uplift.targeting.exploration import affordable_exploration, left_by
from dbt_uplift.targeting.limits import limits_of
from dbt_uplift.targeting.prices import cap_prices
from dbt_uplift.targeting.proof import Proof


def caps(engine: Engine, given: Relation, brief_row: Relation, proof_row: Relation) -> Any:
    def step(project: Project) -> dict[str, Any]:
        brief, proof = decided(engine, brief_row), Proof(**single_row(engine, proof_row))
        groups = fetch(
            engine,
            f"""select budget_group, count(*) as clients, count(if(is_reached, 1, null)) as reached,
                count(if(is_global_holdout, 1, null)) as global_holdout,
                count(if(is_resting, 1, null)) as resting
            from {project.relation("uplift_reach")} group by budget_group""",
        )
        counts = {
            name: sum(row[name] for row in groups)
            for name in ("clients", "reached", "global_holdout", "resting")
        }
        offers = len(brief["scored_offers"])
        sizes = {row["budget_group"]: offers * row["reached"] for row in groups}

        # Exploration is paid for first, so the two together never pass a cap.
        limits = limits_of(brief)
        exploration = affordable_exploration(
            engine, project.relation("uplift_draws"), brief, limits
        )
        left = left_by(exploration, limits)
        is_held_back = proof.falls_short_of(brief["confidence"])
        prices = cap_prices(
            engine,
            project.relation("uplift_options"),
            brief,
            left,
            {group: size for group, size in sizes.items() if size and not is_held_back},
        )
        by_cap: dict[str, list[Any]] = {"stock": [], "budget": [], "max_clients": []}
        for limit, rest, price in zip(limits, left, prices, strict=True):
            by_cap[limit.cap].append([limit.subject, limit.allowed, rest.allowed, price])
        return brief | {
            "is_held_back": is_held_back,
            "clients_to_settle": proof.clients_to_settle(brief["confidence"]),
            "counts": counts,
            "most_frozen": brief["most_frozen"] if counts["reached"] > brief["most_frozen"] else 0,
            "limits": by_cap,
            "explore_rates": exploration.rates,
        }

    return decide(engine, given, step)
