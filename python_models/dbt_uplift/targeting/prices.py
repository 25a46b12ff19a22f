"""What one more unit of each cap would earn, from a bounded sample of the options."""

from typing import Any

import numpy as np

from dbt_uplift.engine import Engine
from dbt_uplift.sql import number
from dbt_uplift.targeting.duals import Options, duals
from dbt_uplift.targeting.limits import Limit, Sends, group_codes

# Options in the sample: for prices that choose the offers, and for those that are only reported.
TO_CHOOSE, TO_REPORT = 600_000, 6_000


def cap_prices(
    engine: Engine, options: str, brief: dict[str, Any], limits: list[Limit], sizes: dict[str, int]
) -> list[float]:
    """`sizes` are each group's options. A small group gets more than its share of the sample."""
    if not limits or not sizes:
        return [0.0] * len(limits)
    most_options = TO_CHOOSE if brief["is_priced"] else TO_REPORT
    rates = {
        group: min(1, most_options / min(sum(sizes.values()), len(sizes) * size))
        for group, size in sizes.items()
    }
    cases = (f"when {engine.dialect.literal(g)} then {number(rate)}" for g, rate in rates.items())
    rows = engine.collect(
        engine.query(
            f"""select * from (
                select tie_draw, position, budget_group, jittered_gain as gain, cost,
                    case budget_group {" ".join(cases)} end as rate
                from {options} where is_worthwhile and tie_draw < {number(max(rates.values()))}
            ) as options
            where tie_draw < rate order by tie_draw, position, gain"""
        )
    )
    if not len(rows):
        return [0.0] * len(limits)
    draw, gain, cost, rate = (
        np.asarray(rows[name], float) for name in ("tie_draw", "gain", "cost", "rate")
    )
    offer, group = np.asarray(rows["position"], int), group_codes(rows["budget_group"], brief)
    sends = Sends(offer, group, 1 / rate, cost / rate)
    client = np.cumsum(np.diff(draw, prepend=draw[0]) > 0)
    prices = duals(Options(client, gain / rate, sends), limits)
    # Further digits would differ between machines, and could then part the engines' choices.
    return [float(f"{price:.9g}") if price > 0 else 0.0 for price in prices]
