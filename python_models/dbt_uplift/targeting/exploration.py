"""How many clients can get a random offer within exploration's share of the caps."""

from dataclasses import dataclass

import numpy as np

from dbt_uplift.engine import Engine
from dbt_uplift.planning.settings import Settings
from dbt_uplift.sql import number

SLOTS = 100_000


@dataclass(frozen=True)
class Exploration:
    rate: float  # each eligible client's chance of being drawn
    # Of the caps, as if none of those drawn were in the audience.
    spend: float = 0
    clients: int = 0


def affordable_exploration(engine: Engine, draws: str, settings: Settings) -> Exploration:
    """Clients are taken in the order of their draws, until the next would not fit.

    Given the others' draws, a client is then taken exactly if its own is below the rate at which
    that happened. So the rate is an exact propensity (adaptive threshold sampling).
    """
    share = settings.explore
    if not share or (settings.budget is None and settings.max_clients is None):
        return Exploration(share)
    slots = engine.collect(
        engine.query(
            f"""select floor(explore_draw * {number(SLOTS / share)}) as slot,
                sum(expected_cost) as spend, count(*) as clients
            from ({draws}) as draws
            where eligible and explore_draw < {number(share)}
            group by 1 order by 1"""
        )
    )
    spend, clients = (np.append(0, np.cumsum(slots[name])) for name in ("spend", "clients"))
    fits = np.ones(len(spend), bool)
    for used, cap in ((spend, settings.budget), (clients, settings.max_clients)):
        fits &= cap is None or used <= share * cap
    taken = int(np.logical_and.accumulate(fits).sum()) - 1
    rate = share if fits.all() else share * slots["slot"][taken].as_py() / SLOTS
    return Exploration(rate, float(spend[taken]), int(clients[taken]))
