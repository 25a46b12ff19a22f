"""Budgets by group."""

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.arms import find_label
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import Query, Table
from dbt_uplift.refusal import Refusal, nearest, refuse_any

MOST_GROUPS = 1000
EVERYONE = ""  # the one group, without uplift_budget_by


def find_groups(
    engine: Engine, clients: Query, settings: Settings
) -> tuple[Query | None, dict[str, float | None]]:
    """A query of each client's `budget_group`, and each group's budget."""
    budget, name = settings.budget, settings.budget_by
    if not name and not isinstance(budget, dict):
        return None, {EVERYONE: budget}
    if not name or not isinstance(budget, dict):
        raise Refusal(
            "Budgets by group need both uplift_budget_by, a column of the clients, and "
            "uplift_budget as a map from its values to amounts: {north: 500, south: 800}."
        )
    table = Table.of(engine, "clients", clients.source, [])
    group = table.as_text(table.find(name, "uplift_budget_by"))
    refuse_any(table.problems)
    rows = fetch(
        engine,
        f"""select {group} as label, count(if({clients.columns["eligible"]}, 1, null)) as eligible
        from {clients.source} group by 1 order by 1 limit {MOST_GROUPS + 1}""",
    )
    if len(rows) > MOST_GROUPS:
        raise Refusal(f'uplift_budget_by "{name}" has over {MOST_GROUPS} groups.')

    labels = [row["label"] for row in rows if row["label"] is not None]
    problems = [
        f'uplift_budget has the group "{key}", which no client has in "{name}". '
        f'Did you mean "{nearest(key, labels or [""])}"?'
        for key in budget
        if find_label(key, labels) is None
    ]
    budgets = {find_label(key, labels): amount for key, amount in budget.items()}
    for row in (row for row in rows if row["eligible"]):
        if row["label"] is None:
            problems.append(f'{row["eligible"]} eligible clients have no value in "{name}".')
        elif row["label"] not in budgets:
            problems.append(
                f'The group "{row["label"]}" has no budget. Add it to uplift_budget, even as 0.'
            )
    refuse_any(problems)
    columns = {
        key: clients.columns[key] for key in ("client_id", "period") if key in clients.columns
    }
    query = Query(clients.source, columns | {"budget_group": group})
    return query, {label: budgets[label] for label in labels if label in budgets}
