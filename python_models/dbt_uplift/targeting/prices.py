"""What one more unit of each cap would earn: the dual of the allocation's linear programme."""

import numpy as np

from dbt_uplift.engine import Engine
from dbt_uplift.sql import number
from dbt_uplift.targeting.limits import Limit, Sends

# Options in the sample: for prices that choose the offers, and for those that are only reported.
TO_CHOOSE, TO_REPORT = 45_000, 6_000


def cap_prices(
    engine: Engine, options: str, limits: list[Limit], sizes: dict[str, int], most_options: int
) -> list[float]:
    """`sizes` are each group's options. A small group gets more than its share of the sample."""
    if not limits or not sizes:
        return [0.0] * len(limits)
    rates = {
        group: min(1, most_options / min(sum(sizes.values()), len(sizes) * size))
        for group, size in sizes.items()
    }
    cases = (f"when {engine.dialect.literal(g)} then {number(rate)}" for g, rate in rates.items())
    rows = engine.collect(
        engine.query(
            f"""select * from (
                select cast(client_id as string) as client, offer, budget_group, jittered_gain, cost,
                    tie_draw, case budget_group {" ".join(cases)} end as rate
                from {options} where is_worthwhile and tie_draw < {number(max(rates.values()))}
            ) as options
            where tie_draw < rate order by client, offer"""
        )
    )
    if not len(rows):
        return [0.0] * len(limits)
    clients, offer, group = (np.asarray(rows[n], str) for n in ("client", "offer", "budget_group"))
    weight = 1 / np.asarray(rows["rate"], float)
    sends = Sends(offer, group, weight, weight * np.asarray(rows["cost"]))
    return _duals(weight * np.asarray(rows["jittered_gain"]), clients, sends, limits)


def _duals(gain: np.ndarray, clients: np.ndarray, sends: Sends, limits: list[Limit]) -> list[float]:
    from scipy import sparse  # slow to import
    from scipy.optimize import linprog

    uses = sparse.vstack([sparse.csr_array(limit.use(sends)[None]) for limit in limits])
    # The solver's tolerances are absolute, so every row is scaled to about 1.
    units = np.maximum(uses.max(axis=1).toarray().ravel(), 1e-200)
    _, client = np.unique(clients, return_inverse=True)
    one_each = sparse.csr_array((np.ones(len(client)), (client, np.arange(len(client)))))
    allowed = np.minimum([limit.allowed for limit in limits], uses.sum(axis=1) + units) / units
    solved = linprog(
        -gain / gain.mean(),
        sparse.vstack([uses / units[:, None], one_each]),
        np.r_[allowed, np.ones(one_each.shape[0])],
        method="highs-ipm",
    )
    prices = -solved.ineqlin.marginals[: len(limits)] * gain.mean() / units
    # Further digits would differ between machines, and could then part the engines' choices.
    return [float(f"{price:.9g}") if price > 0 else 0.0 for price in prices]
