"""The recipe that the settings make of a history, and the history in standard columns."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from dbt_uplift.engine import Engine
from dbt_uplift.planning.amounts import harm_amounts, row_amounts
from dbt_uplift.planning.arms import Arms, by_offer, find_arms, find_label, with_new
from dbt_uplift.planning.clock import Clock
from dbt_uplift.planning.clusters import degrees_of_freedom
from dbt_uplift.planning.features import find_features
from dbt_uplift.planning.goal import goal_problems
from dbt_uplift.planning.periods import Periods
from dbt_uplift.planning.recipe import Amount, Column, Recipe
from dbt_uplift.planning.sends import period_of
from dbt_uplift.planning.settings import Label, Settings, of_stages
from dbt_uplift.planning.table import NUMERIC, SEND_TIME, Query, Table
from dbt_uplift.refusal import refuse_any

MOST_HARMS = 5


def make_recipe(
    engine: Engine, history: Table, settings: Settings, tried: list[str], on_trial: list[Label]
) -> Recipe:
    """`tried` are new offers to learn from frozen campaigns. A map may name any `on_trial`."""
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
    past, arms = arms.offers, replace(arms, offers=with_new(arms.offers, tried))
    never = [0] * (len(arms.offers) - len(past))
    propensity = _amounts(history, settings.propensity, "propensity", past)
    control_cost, cost = _costs(history, settings.cost or 0, arms, on_trial)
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
        propensity=[*propensity, *never] if propensity else [],
        true_effect=_amounts(history, settings.true_effect, "true_effect", past),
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
        harms=_harms(history, settings),
        harm_costs=list(settings.harms.values()),
        tried_offers=len(never),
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


def _harms(history: Table, settings: Settings) -> list[Column]:
    taken = {"outcome", "profit", *replace(settings, harms={}).columns_with_a_role()}
    taken |= set(map(str.lower, settings.features if isinstance(settings.features, list) else []))
    history.problems.extend(
        f'uplift_harms has "{name}", which is also a feature, or stands for something else. Give '
        "the harm a column of its own."
        for name in settings.harms
        if name.lower() in taken
    )
    if len(settings.harms) > MOST_HARMS:
        history.problems.append(f"uplift_harms has more than the limit of {MOST_HARMS}.")
    if any(settings.harms.values()) and settings.revenue is None:
        history.problems.append(
            "The cost of a harm comes off the profit, so uplift_harms needs uplift_revenue. To "
            "only measure a harm, give it a cost of 0."
        )
    return [history.find(name, "uplift_harms", (*NUMERIC, "text")) for name in settings.harms]


def _costs(history: Table, cost: Any, arms: Arms, new: list[Label]) -> tuple[Amount, list[Amount]]:
    """Of the control, which only a map can name, and of each offer."""
    of_control = 0
    if isinstance(cost, dict):
        labels, cost = [arms.control, *arms.offers], dict(cost)
        for key in [key for key in cost if find_label(key, labels) == arms.control]:
            of_control = cost.pop(key)
    of_offers = _amounts(history, cost, "cost", arms.offers, new)
    return history.find_amount(of_control, "uplift_cost"), of_offers


def _amounts(
    history: Table, value: Any, setting: str, offers: list[str], new: list[Label] | None = None
) -> list[Amount]:
    if value is None:
        return []
    if isinstance(value, str) and setting != "cost" and len(offers) > 1:
        history.problems.append(
            f"uplift_{setting} is one column, but there are several offers. "
            f"Give a map by offer: {', '.join(offers)}."
        )
    amounts = by_offer(value, setting, offers, history.problems, new)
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
    sent, never = len(recipe.offers) - recipe.tried_offers, recipe.tried_offers
    unknown: list[Any] = [None]
    logged: list[Any] = [*(recipe.propensity[:sent] or unknown * sent), *[0] * never]
    truths = [*(recipe.true_effect or unknown * sent), *unknown * never]
    for number, amount in enumerate(logged, start=1):
        columns[f"logged_{number}"] = history.as_number(amount)
    for number, amount in enumerate(truths, start=1):
        columns[f"truth_{number}"] = f"{recipe.sign} * {history.as_number(amount)}"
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
        **harm_amounts(recipe.harms, history.as_number),
    }
    return History(history.source, columns, periods.is_dated)
