"""The recipe that the settings make of a history, and the history in standard columns."""

from dataclasses import asdict, dataclass
from typing import Any

from dbt_uplift.engine import Engine
from dbt_uplift.planning.amounts import row_amounts
from dbt_uplift.planning.arms import Arms, by_offer, find_arms, find_label
from dbt_uplift.planning.clock import Clock
from dbt_uplift.planning.clusters import degrees_of_freedom
from dbt_uplift.planning.features import find_features
from dbt_uplift.planning.goal import goal_problems
from dbt_uplift.planning.periods import Periods
from dbt_uplift.planning.recipe import Amount, Column, Recipe
from dbt_uplift.planning.sends import period_of
from dbt_uplift.planning.settings import Settings, of_stages
from dbt_uplift.planning.table import NUMERIC, SEND_TIME, Query, Table
from dbt_uplift.refusal import refuse_any


def make_recipe(engine: Engine, history: Table, settings: Settings) -> Recipe:
    problems = history.problems
    id = history.find_id(settings.id)
    treatment = history.find(settings.treatment or "", "uplift_treatment")
    outcome = history.find(settings.outcome or "", "uplift_outcome")
    period = period_of(history, settings)
    split = history.find_optional(settings.split, "uplift_split")
    cluster = history.find_optional(settings.cluster, "uplift_cluster")
    weight = history.find_optional(settings.weight, "uplift_weight")
    compare = [history.find(name, "uplift_compare", NUMERIC) for name in settings.compare]
    features = find_features(history, settings)
    columns = [name for name in settings.allow if name.lower() not in (settings.events or {})]
    allow = [history.find(name, "uplift_allow").name for name in columns]
    has_revenue = settings.revenue is not None
    revenue = history.find_amount(
        1 if settings.revenue is None else settings.revenue, "uplift_revenue"
    )
    problems += goal_problems(outcome.name, settings.goal)
    if "absent" in (id.kind, treatment.kind, outcome.kind, cluster and cluster.kind):
        refuse_any(problems)

    arms = find_arms(engine, history, id, treatment, outcome, settings.control)
    control_cost, cost = _costs(history, settings.cost or 0, arms)
    degrees = degrees_of_freedom(engine, history, cluster, treatment) if cluster else None
    recipe = Recipe(
        id=id,
        period=period,
        treatment=treatment,
        outcome=outcome,
        split=split,
        compare=list(dict.fromkeys(compare)),
        features=features,
        allow=allow,
        control=arms.control,
        offers=arms.offers,
        revenue=revenue,
        cost=cost,
        propensity=_amounts(history, settings.propensity, "propensity", arms.offers),
        true_effect=_amounts(history, settings.true_effect, "true_effect", arms.offers),
        learners=_learners(settings, has_revenue and arms.is_conversion, problems),
        targets=["outcome", "profit"] if has_revenue else ["outcome"],
        is_conversion=arms.is_conversion,
        has_revenue=has_revenue,
        has_money=has_revenue or any([*cost, control_cost]),
        clients_recur=bool(period or settings.results or cluster),
        settings=of_stages(asdict(settings), "training", "remembered"),
        goal=settings.goal,
        cost_is=settings.cost_is,
        control_cost=control_cost,
        weight=weight,
        cluster=cluster,
        degrees_of_freedom=degrees,
    )
    if revenue == outcome and not arms.is_conversion:
        problems.append(
            f'uplift_revenue is the worth of one unit of a numeric outcome, so "{outcome.name}" '
            "would be squared. Set uplift_revenue to 1."
        )
    problems += [
        f'uplift_compare has "{column.name}", which is also the name of a learner. Rename it.'
        for column in compare
        if column.name in [*recipe.learners, "random", "oracle"]
    ]
    refuse_any(problems)
    return recipe


def _costs(history: Table, cost: Any, arms: Arms) -> tuple[Amount, list[Amount]]:
    """Of the control, which only a map can name, and of each offer."""
    of_control = 0
    if isinstance(cost, dict):
        labels, cost = [arms.control, *arms.offers], dict(cost)
        for key in [key for key in cost if find_label(key, labels) == arms.control]:
            of_control = cost.pop(key)
    of_offers = _amounts(history, cost, "cost", arms.offers)
    return history.find_amount(of_control, "uplift_cost"), of_offers


def _amounts(history: Table, value: Any, setting: str, offers: list[str]) -> list[Amount]:
    if value is None:
        return []
    if isinstance(value, str) and setting != "cost" and len(offers) > 1:
        history.problems.append(
            f"uplift_{setting} is one column, but there are several offers. "
            f"Give a map by offer: {', '.join(offers)}."
        )
    amounts = by_offer(value, setting, offers, history.problems)
    return [history.find_amount(amount, f"uplift_{setting}") for amount in amounts]


def _learners(settings: Settings, has_ipc: bool, problems: list[str]) -> list[str]:
    usual = ["t", "x", "ipc"] if has_ipc else ["t", "x"]
    baselines = usual if settings.baselines is None else settings.baselines
    learners = list(dict.fromkeys([settings.learner, *baselines]))
    if "ipc" in learners and not has_ipc:
        problems.append("The ipc learner needs uplift_revenue and an outcome that is a conversion.")
    return learners


@dataclass(frozen=True)
class History(Query):
    is_dated: bool  # then frozen campaigns take their place in time among its periods


def history_query(
    history: Table, recipe: Recipe, periods: Periods, has_results: bool, clock: Clock
) -> History:
    arms = {name: str(arm) for arm, name in enumerate([recipe.control, *recipe.offers])}
    arm = history.by_label(history.as_text(recipe.treatment), arms)
    columns = {
        each.column: clock.age(history, each.source, SEND_TIME)
        if each.is_age
        else history.as_feature(each.source, each)
        for each in recipe.features
    }
    for prefix, amounts in (("logged", recipe.propensity), ("truth", recipe.true_effect)):
        for number, amount in enumerate(amounts or [None] * len(recipe.offers), start=1):
            sign = f"{recipe.sign} * " if prefix == "truth" else ""
            columns[f"{prefix}_{number}"] = sign + history.as_number(amount)
    for position, column in enumerate(recipe.compare):
        columns[f"compared_{position}"] = history.as_number(column)

    split = recipe.split or Column("", "null", "absent")
    columns |= {
        # Frozen campaigns join the history, and they keep their ids as text.
        "client_id": (history.as_text if has_results else history.as_id)(recipe.id),
        "client_text": history.as_text(recipe.id),
        "unit_id": history.as_text(recipe.cluster or recipe.id),
        "row_weight": history.as_number(recipe.weight or 1),
        "period_label": history.as_text(recipe.period) if recipe.period else "''",
        "period_order": periods.order,
        "split": f"lower(trim(cast({split.sql} as string)))",
        "arm": arm,
        "outcome_text": history.as_text(recipe.outcome),
        "unit_revenue": history.as_number(recipe.revenue),
        **row_amounts(recipe, arm, history.as_number, recipe.cost_is),
    }
    return History(history.source, columns, periods.is_dated)
