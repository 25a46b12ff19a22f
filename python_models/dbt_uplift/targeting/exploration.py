"""How many clients can get a random offer within exploration's share of the caps."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dbt_uplift.engine import Engine
from dbt_uplift.sql import number
from dbt_uplift.targeting.limits import Limit, Sends, group_codes

SLOTS = 100_000


@dataclass(frozen=True)
class Exploration:
    rates: list[list[Any]]  # a group, then for each offer the chance that one drawn for it gets it
    used: list[float]  # of each limit, as if none of those drawn were in the audience


def affordable_exploration(
    engine: Engine, draws: str, brief: dict[str, Any], limits: list[Limit]
) -> Exploration:
    """Clients are taken in the order of their draws, until the next would not fit.

    Given the others' draws, a client is then taken exactly if its own is below the rate at which
    that happened. So the rate is the client's propensity (adaptive threshold sampling).
    """
    share, groups = brief["explore"], list(brief["budgets"])
    ends = np.full((len(groups), len(brief["offers"])), SLOTS)
    used = [0.0] * len(limits)
    if share and limits:
        rows = engine.collect(
            engine.query(
                f"""select floor(explore_draw * {number(SLOTS / share)}) as slot, budget_group,
                    if(may_get_offer, position, 0) as position,
                    sum(if(may_get_offer, expected_cost, 0e0)) as spend, count(*) as clients
                from {draws} where is_reached and explore_draw < {number(share)}
                group by 1, 2, 3 order by 1, 2, 3"""
            )
        )
        slot, position = (np.asarray(rows[name], int) for name in ("slot", "position"))
        row = group_codes(rows["budget_group"], brief)
        drawn = Sends(position, row, np.asarray(rows["clients"]), np.asarray(rows["spend"]))

        def use(limit: Limit) -> np.ndarray:
            is_taken = (position > 0) & (slot < ends[row, position - 1])
            if brief["is_first_test"] and limit.cap == "max_clients":  # its control counts too
                is_taken = slot < ends.max(axis=1)[row]
            return limit.amounts(drawn) * limit.covers(position, row) * is_taken

        group_of_cell, offer_of_cell = np.indices(ends.shape)
        for limit in limits:
            is_over = use(limit).cumsum() > share * limit.allowed * (1 + 1e-12)
            if is_over.any():
                covered = limit.covers(offer_of_cell + 1, group_of_cell)
                ends[covered] = np.minimum(ends[covered], slot[is_over.argmax()])
        used = [float(use(limit).sum()) for limit in limits]
    rates = [
        [name, *(share * (row / SLOTS)).tolist()] for name, row in zip(groups, ends, strict=True)
    ]
    return Exploration(rates, used)


def left_by(exploration: Exploration, limits: list[Limit]) -> list[Limit]:
    return [
        replace(limit, allowed=max(limit.allowed - used, 0))
        for limit, used in zip(limits, exploration.used, strict=True)
    ]
