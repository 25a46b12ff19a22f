"""Under a budget and a head count together, what a unit of cost must earn."""

import numpy as np

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.sql import number


def price_of_budget(
    engine: Engine, options: str, priced_cost: str, budget: float, head_count: float
) -> float:
    """The least price at which the best `head_count` clients fit the budget."""
    from scipy.optimize import brentq  # slow to import

    def overspend(price: float) -> float:
        priority = f"gain - {number(price)} * {priced_cost}"
        cells = engine.collect(
            engine.query(
                f"""select floor(ln(priority) * 1000) as cell, count(*) as size, sum(cost) as cost
                from (
                    select max({priority}) as priority, max_by(cost, {priority}) as cost
                    from ({options}) as options where {priority} > 0 group by client_id
                ) as best
                group by 1 order by 1 desc"""
            )
        )
        taken, spent = (np.append(0, np.cumsum(cells[name])) for name in ("size", "cost"))
        return float(np.interp(head_count, taken, spent)) - budget

    if overspend(0) <= 0:
        return 0
    (typical,) = fetch(engine, f"select sum(gain) / sum(cost) as price from ({options}) as options")

    def price_at(place: float) -> float:
        """Places from 0 to 1 cover every price."""
        return typical["price"] * place / (1 - place + 1e-200)

    return price_at(brentq(lambda place: overspend(price_at(place)), 0, 1, xtol=1e-6))
