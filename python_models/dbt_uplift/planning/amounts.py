"""A row's outcome and money as SQL, alike for the history and for the results of a campaign."""

from collections.abc import Callable

from dbt_uplift.planning.recipe import Amount, Column, Recipe
from dbt_uplift.sql import number


def row_amounts(
    recipe: Recipe, arm: str, read: Callable[[Amount], str], cost_is: str | None
) -> dict[str, str]:
    """Given SQL for the row's `arm`, by number, and a way to `read` a column or a number."""
    outcome = f"({recipe.offset} + {recipe.sign} * {read(recipe.outcome)})"
    control, shared = recipe.control_cost, recipe.cost[0]
    is_shared = not control and isinstance(shared, Column) and set(recipe.cost) == {shared}

    def by_arm(of_control: Amount) -> str:
        costs = enumerate([of_control, *recipe.cost])
        return f"case {arm} {' '.join(f'when {n} then {read(cost)}' for n, cost in costs)} end"

    def on_conversion(amount: str) -> str:
        return f"case when {outcome} = 0 then 0e0 else {amount} end"

    face_value, listed = on_conversion(by_arm(control)), by_arm(shared if is_shared else control)
    # An empty cell is no cost, unless a cost was due.
    paid = f"coalesce({listed}, {face_value})"
    columns = [
        n for n, cost in enumerate([control or shared, *recipe.cost]) if isinstance(cost, Column)
    ]
    in_doubt = f"{arm} in ({', '.join(map(str, columns))}) and {paid} <> {face_value}"
    harms = zip(recipe.harms, recipe.harm_costs, strict=True)
    return {
        "outcome": outcome,
        "revenue": on_conversion(f"{outcome} * {read(recipe.revenue)}"),
        "cost": paid if cost_is == "paid" else face_value,
        "harm_cost": " + ".join(
            ["0e0", *(f"{number(cost)} * {read(harm)}" for harm, cost in harms)]
        ),
        "is_cost_in_doubt": in_doubt if columns and not cost_is else "false",
    }


def harm_amounts(harms: list[Column], read: Callable[[Amount], str]) -> dict[str, str]:
    return {f"harm_{place}": read(harm) for place, harm in enumerate(harms)}
