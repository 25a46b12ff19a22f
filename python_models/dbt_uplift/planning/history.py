"""The recipe that the settings make of a history, and the history in standard columns."""

from dataclasses import asdict

from dbt_uplift.engine import Engine
from dbt_uplift.planning.arms import by_offer, find_arms
from dbt_uplift.planning.features import find_features
from dbt_uplift.planning.recipe import Amount, Column, Recipe
from dbt_uplift.planning.settings import Settings, of_stages
from dbt_uplift.planning.table import NUMERIC, Query, Table
from dbt_uplift.refusal import refuse_any


def make_recipe(engine: Engine, history: Table, settings: Settings) -> Recipe:
    problems = history.problems
    id = history.find_id(settings.id)
    treatment = history.find(settings.treatment or "", "uplift_treatment")
    outcome = history.find(settings.outcome or "", "uplift_outcome")
    period = history.find_optional(settings.period, "uplift_period")
    split = history.find_optional(settings.split, "uplift_split")
    compare = [history.find(name, "uplift_compare", NUMERIC) for name in settings.compare]
    features = find_features(history, settings)
    allow = [history.find(name, "uplift_allow").name for name in settings.allow]
    has_revenue = settings.revenue is not None
    revenue = history.find_amount(
        1 if settings.revenue is None else settings.revenue, "uplift_revenue"
    )
    if "absent" in (id.kind, treatment.kind, outcome.kind):
        refuse_any(problems)

    arms = find_arms(engine, history, id, treatment, outcome, settings.control)
    cost = _amounts(history, settings, "cost", arms.offers) or [0] * len(arms.offers)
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
        propensity=_amounts(history, settings, "propensity", arms.offers),
        true_effect=_amounts(history, settings, "true_effect", arms.offers),
        learners=_learners(settings, has_revenue and arms.is_conversion, problems),
        targets=["outcome", "profit"] if has_revenue else ["outcome"],
        is_conversion=arms.is_conversion,
        has_revenue=has_revenue,
        has_money=has_revenue or any(cost),
        clients_recur=bool(settings.period or settings.results),
        settings=of_stages(asdict(settings), "training", "remembered"),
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


def _amounts(history: Table, settings: Settings, setting: str, offers: list[str]) -> list[Amount]:
    value = getattr(settings, setting)
    if value is None:
        return []
    if isinstance(value, str) and setting != "cost" and len(offers) > 1:
        history.problems.append(
            f"uplift_{setting} is one column, but there are several offers. "
            f"Give a map by offer: {', '.join(offers)}."
        )
    amounts = by_offer(value or 0, setting, offers, history.problems)
    return [history.find_amount(amount, f"uplift_{setting}") for amount in amounts]


def _learners(settings: Settings, has_ipc: bool, problems: list[str]) -> list[str]:
    usual = ["t", "x", "ipc"] if has_ipc else ["t", "x"]
    baselines = usual if settings.baselines is None else settings.baselines
    learners = list(dict.fromkeys([settings.learner, *baselines]))
    if "ipc" in learners and not has_ipc:
        problems.append("The ipc learner needs uplift_revenue and an outcome that is a conversion.")
    return learners


def history_query(history: Table, recipe: Recipe, has_results: bool) -> Query:
    label = history.as_text(recipe.treatment)
    arms = {name: str(arm) for arm, name in enumerate([recipe.control, *recipe.offers])}
    costs = dict(zip(recipe.offers, map(history.as_number, recipe.cost), strict=True))
    columns = {each.column: history.as_feature(each.source, each) for each in recipe.features}
    for prefix, amounts in (("logged", recipe.propensity), ("truth", recipe.true_effect)):
        for arm, amount in enumerate(amounts or [None] * len(recipe.offers), start=1):
            columns[f"{prefix}_{arm}"] = history.as_number(amount)
    for position, column in enumerate(recipe.compare):
        columns[f"compared_{position}"] = history.as_number(column)

    split = recipe.split or Column("", "null", "absent")
    columns |= {
        # Frozen campaigns join the history, and they keep their ids as text.
        "client_id": (history.as_text if has_results else history.as_id)(recipe.id),
        "unit_id": history.as_text(recipe.id),
        "period_label": history.as_text(recipe.period) if recipe.period else "''",
        "split": f"lower(trim(cast({split.sql} as string)))",
        "arm": history.by_label(label, arms),
        "outcome": history.as_number(recipe.outcome),
        "outcome_text": history.as_text(recipe.outcome),
        "unit_revenue": history.as_number(recipe.revenue),
        "unit_cost": history.by_label(label, costs),
    }
    return Query(history.source, columns)
