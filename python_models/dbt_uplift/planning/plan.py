"""The plan: all that the models need to know of the settings and of the inputs' columns."""

from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any, NamedTuple

from dbt_uplift import __version__
from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.arms import by_offer
from dbt_uplift.planning.built import Built
from dbt_uplift.planning.clients import Clients, clients_query
from dbt_uplift.planning.clock import DAY
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.history import History, history_query, make_recipe
from dbt_uplift.planning.inputs import fingerprint
from dbt_uplift.planning.periods import Periods, find_periods, score_period
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.recipe import Column, Recipe
from dbt_uplift.planning.registry import FORMAT, Frozen, model_id
from dbt_uplift.planning.results import Results, result_parts, results_query
from dbt_uplift.planning.sends import dates_after_sending
from dbt_uplift.planning.settings import Settings, of_stages
from dbt_uplift.planning.signs import unnamed_design
from dbt_uplift.planning.trials import blank_recipe, first_tests, tried_offers
from dbt_uplift.refusal import Caution, refuse_any
from dbt_uplift.targeting.groups import find_groups
from dbt_uplift.targeting.offers import live_offers
from dbt_uplift.warehouse import Warehouse

MOST_ROWS_JUDGED_WHOLE = 100_000
FEW_CLUSTERS = 400


class Pending(NamedTuple):
    """A campaign that has a window, while it has no results."""

    campaign: str | None  # None stands for those that are frozen from this plan
    outcome: str
    has_revenue: bool
    until: str


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    stored_model: str | None
    history: History | None  # None with a stored model
    clients: Clients
    results: Results | None
    settings: Settings  # with those that a stored model remembers
    send_cost: list[float]  # by offer
    sent_at: str | None  # of a campaign that is frozen from this plan; None is the freezing
    day: int  # since 1970, that ages are counted to
    window_days: int | None
    too_late_to_freeze: str | None
    pending: list[Pending]
    cautions: list[Caution]
    # What a run of the targeting alone must find unchanged.
    scoring_settings: dict[str, Any]
    client_files: list[str]
    client_fingerprint: str

    def for_models(self) -> dict[str, Any]:
        """With the small tables that SQL joins, as rows."""
        recipe = self.recipe
        outcome = recipe.is_conversion, recipe.offset, recipe.sign
        return asdict(self) | {
            "offers": list(zip(count(1), recipe.offers, self.send_cost, strict=False)),
            "targets": [(name, name == recipe.targets[-1], *outcome) for name in recipe.targets],
            "feature_names": [
                (feature.column, feature.name, feature.kind, feature.source.name in recipe.allow)
                for feature in recipe.features
            ],
            "rankers": _rankers(recipe),
            "blank_model": _blank_model(recipe) if recipe.is_blank else None,
        }


def _blank_model(recipe: Recipe) -> list[Any]:
    """The row of `uplift_models` that keeps what a first test froze."""
    parts = {"settings": recipe.dumps(), "encodings": "{}", "parameters": "{}"}
    return [model_id(parts), FORMAT, __version__, "none", parts["settings"], "{}", "{}", "{}"]


def _rankers(recipe: Recipe) -> list[tuple[int, str | None, bool, int]]:
    """Each one's score by position, name, whether it is a learner, and whose rows it ranks."""
    rankers: list[tuple[int, str | None, bool, int]] = [(1, "oracle", False, 1)]
    rankers += [(position, name, True, 1) for position, name in enumerate(recipe.learners, start=1)]
    for position, column in enumerate(recipe.compare, start=len(recipe.learners) + 1):
        # The chosen learner ranks the rows of a compared score again, with no name, to be paired.
        rankers += [(position, column.name, False, position), (1, None, True, position)]
    return rankers


def scoring_settings(project: Project) -> dict[str, Any]:
    return of_stages(project.given(), "training", "remembered", "scoring")


def make_plan(engine: Engine, project: Project, warehouse: Warehouse, built: Built | None) -> Plan:
    context = Context.of(engine, project, warehouse)
    context = built.resume(context) if built else context
    settings, clock, problems = context.settings, context.clock, context.inputs.problems
    history, clients, given_results, files = built.open(context) if built else context.open()

    parts = result_parts(context, given_results, built)
    has_history = history is not None
    if context.stored:
        recipe = context.stored
    elif not project.trains:
        recipe = _with_events(blank_recipe(clients, settings), built)
    else:
        history, as_read = (history, settings) if history else first_tests(context, clients, parts)
        on_trial = [offer for each in context.campaigns.values() for offer in each.new_offers]
        tried = tried_offers(context, parts)
        recipe = make_recipe(engine, history, as_read, tried, [*on_trial, *(settings.offers or [])])
        as_given = of_stages(asdict(settings), "training", "remembered")
        recipe = _with_events(replace(recipe, settings=as_given), built)
    send_cost = by_offer(settings.send_cost, "send_cost", recipe.offers, problems, settings.offers)
    to_score = clients_query(engine, clients, recipe, settings, clock)
    results = results_query(context, parts, built, recipe) if parts else None
    refuse_any(problems)
    # The brief needs these. Asked for now, they are refused before the training.
    live_offers(recipe.offers, settings)
    find_groups(engine, to_score, settings)

    past = None
    if history and project.trains:
        if has_history:
            periods = find_periods(engine, history, recipe.period)
        else:  # the first tests' rows come with the other results
            history = replace(history, source=f"(select * from {history.source} limit 0) as past")
            periods = Periods("0e0", [], is_ordered=True)
        (size,) = fetch(engine, f"select count(*) as n from {history.source}")
        terms = [each for each in results.terms if each.is_learned] if results else []
        learned = {each.campaign: context.campaigns[each.campaign] for each in terms}
        recipe = _completed(recipe, size["n"], periods, learned, settings)
        past = history_query(history, recipe, periods, bool(results), clock)
        if has_history:
            refuse_any(dates_after_sending(engine, history, recipe, clock))
            refuse_any(unnamed_design(engine, history, past, size["n"], recipe, settings))
    cautions = [
        c for c in context.cautions if c.check != "new_offer" or c.subject not in recipe.offers
    ]
    return Plan(
        recipe=recipe,
        stored_model=context.model_id,
        history=past,
        clients=to_score,
        results=results,
        settings=settings,
        send_cost=send_cost,
        sent_at=clock.next_send.isoformat() if settings.as_of else None,
        day=clock.as_of // DAY,
        window_days=settings.window_days if recipe.measures else None,
        too_late_to_freeze=built.too_late_to_freeze if built else None,
        pending=_pending(context, built, recipe) if built else [],
        cautions=sorted(cautions),
        scoring_settings=scoring_settings(project),
        client_files=files,
        client_fingerprint=fingerprint(engine, to_score, files),
    )


def _with_events(recipe: Recipe, built: Built | None) -> Recipe:
    if not built:
        return recipe
    # What events record was really spent, in the control too.
    is_paid = all(isinstance(c, Column) and c.name in built.measures for c in recipe.cost)
    return replace(
        recipe,
        feeds=built.feeds,
        measures=built.measures,
        cost_is=recipe.cost_is or ("paid" if is_paid else None),
        allow=[*recipe.allow, *built.features],  # they cannot hold what came after a send
    )


def _pending(context: Context, built: Built, recipe: Recipe) -> list[Pending]:
    waiting = [
        (None, recipe, built.next_waits_until),
        *((name, context.frozen[name], until) for name, until in built.waiting.items()),
    ]
    return [
        Pending(name, each.outcome.name, each.has_revenue, until) for name, each, until in waiting
    ]


def _completed(
    recipe: Recipe, rows: int, periods: Periods, learned: dict[str, Frozen], settings: Settings
) -> Recipe:
    """With what also depends on the frozen campaigns that are learned from."""
    frozen_at = {name: campaign.days for name, campaign in learned.items()}
    is_small = rows + sum(campaign.size for campaign in learned.values()) <= MOST_ROWS_JUDGED_WHOLE
    has_few_clusters = (recipe.degrees_of_freedom or FEW_CLUSTERS) < FEW_CLUSTERS
    is_one = len(periods.labels) + len(frozen_at) == 1
    return replace(
        recipe,
        judges_every_row=not recipe.split and (is_small or has_few_clusters),
        score_period=score_period(periods, frozen_at, settings.score_period),
        periods="one" if is_one else "ordered" if periods.is_ordered else "unordered",
    )
