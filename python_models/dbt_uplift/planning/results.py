"""The results of frozen campaigns: read out in each one's own terms, and learned from in ours."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from dbt_uplift.engine import fetch
from dbt_uplift.planning.amounts import row_amounts
from dbt_uplift.planning.arms import find_label
from dbt_uplift.planning.built import Built
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.recipe import Amount, Column, Feature, Recipe
from dbt_uplift.planning.table import Query, Table
from dbt_uplift.refusal import Caution, Refusal, refuse_any

NO_AMOUNTS = dict.fromkeys(["outcome", "revenue", "cost", "harm_cost"], "0e0") | {
    "is_cost_in_doubt": "false"
}


class Terms(NamedTuple):
    """What a campaign was frozen to move."""

    campaign: str
    outcome: str
    is_conversion: bool
    has_revenue: bool
    sign: int  # -1 to lower the outcome
    has_clusters: bool
    frozen_at: float  # in days since 1970
    is_learned: bool
    is_in_programme: bool  # its clients are all compared with the global holdout


@dataclass(frozen=True)
class Results:
    parts: list[Query]  # uplift_results and the events, in the same columns
    terms: list[Terms]
    has_clusters: bool
    has_programme: bool
    harms: list[str]  # of any campaign, in the order of their columns in `as_frozen`
    # SQL over `results` and `assignments` for the offer's arm, and the row's amounts.
    as_frozen: dict[str, str]
    as_trained: dict[str, str]
    event_features: Query | None  # built again, as this training defines them


@dataclass(frozen=True)
class Part:
    table: Table
    campaigns: list[str]
    columns: dict[str, str]
    is_of_events: bool = False


def result_parts(context: Context, given: Table | None, built: Built | None) -> list[Part]:
    parts = [_given_part(context, given)] if given else []
    if built:
        parts.append(_events_part(context, built, parts[0].campaigns if given else []))
    return parts


def results_query(
    context: Context, parts: list[Part], built: Built | None, ours: Recipe
) -> Results:
    settings, training = context.settings, None if context.stored else ours
    part_of = {name: part for part in parts for name in part.campaigns}
    frozen = {name: _as_frozen(context, name, part, ours) for name, part in part_of.items()}
    harms = list(dict.fromkeys(harm.name for each in frozen.values() for harm in each.harms))
    read_as: dict[str, str] = {}

    def read(amount: Amount, part: Part, needed_by: str) -> str:
        if not isinstance(amount, Column):
            return part.table.as_number(amount)
        name = read_as.setdefault(amount.name.lower(), f"amount_{len(read_as)}")
        part.columns[name] = part.table.as_number(part.table.find(amount.name, needed_by))
        return f"results.{name}"

    def amounts(recipe: Recipe, part: Part, needed_by: str, names: list[str]) -> dict[str, str]:
        def read_or_zero(amount: Amount) -> str:
            value = read(amount, part, needed_by)
            is_zero = settings.absent_as_zero and amount in (recipe.outcome, *recipe.harms)
            return f"if(results.client_id is null, 0e0, {value})" if is_zero else value

        arms = {offer: str(arm) for arm, offer in enumerate(recipe.offers, start=1)}
        offer_arm = part.table.by_label("assignments.offer", arms)
        arm, cost_is = (
            f"if(assignments.is_sent, {offer_arm}, 0)",
            recipe.cost_is or settings.cost_is,
        )
        own = {harm.name: harm for harm in recipe.harms}
        return {
            **row_amounts(recipe, arm, read_or_zero, cost_is),
            **{f"harm_{i}": read_or_zero(own[name]) for i, name in enumerate(names) if name in own},
            "offer_arm": offer_arm,
        }

    def by_campaign(of: Callable[[str], dict[str, str]], harms: list[str]) -> dict[str, str]:
        nothing = NO_AMOUNTS | {"offer_arm": "0"}
        nothing |= {f"harm_{place}": "cast(null as double)" for place in range(len(harms))}
        own = {name: nothing | of(name) for name in part_of}
        if not own:
            return nothing
        return {
            key: parts[0].table.by_label("assignments.campaign", {n: own[n][key] for n in own})
            for key in nothing
        }

    def in_own_terms(name: str) -> dict[str, str]:
        needed_by = f'The campaign "{name}" is read out as it was frozen, so it'
        return amounts(frozen[name], part_of[name], needed_by, harms)

    def in_ours(name: str) -> dict[str, str]:
        if training and name in learned:
            return amounts(training, part_of[name], "Training", our_harms)
        return in_own_terms(name) | NO_AMOUNTS

    learned = [n for n in part_of if training and _is_fit(context, n, part_of[n], training, built)]
    our_harms = [harm.name for harm in ours.harms]
    as_frozen, as_trained = by_campaign(in_own_terms, harms), by_campaign(in_ours, our_harms)
    refuse_any(context.inputs.problems)

    programme = _programme(context, frozen)
    terms = [
        Terms(
            name,
            recipe.outcome.name,
            recipe.is_conversion,
            recipe.has_revenue,
            recipe.sign,
            recipe.cluster is not None,
            context.campaigns[name].days,
            name in learned,
            name in programme,
        )
        for name, recipe in frozen.items()
    ]
    columns = dict.fromkeys(["campaign", "client_id", *read_as.values()], "cast(null as double)")
    queries = [Query(part.table.source, columns | part.columns) for part in parts]
    event_features = None
    if built and training and learned:
        table = parts[-1].table
        features = {
            each.column: table.as_number(each.source)
            for each in training.features
            if each.name in built.features
        }
        event_features = Query(
            built.frozen, {"campaign": "campaign", "client_id": "client_id"} | features
        )
    has_clusters = any(each.has_clusters for each in terms)
    return Results(
        queries, terms, has_clusters, bool(programme), harms, as_frozen, as_trained, event_features
    )


def _as_frozen(context: Context, name: str, part: Part, ours: Recipe) -> Recipe:
    """A first test is read out in our terms, and a new offer at the cost that it has now."""
    recipe = context.frozen[name]
    if recipe.is_blank:
        if ours.is_blank:
            raise Refusal(f'The first test "{name}" has its results. Set uplift_results to true.')
        recipe = replace(ours, cluster=recipe.cluster)
    for offer in context.campaigns[name].new_offers:
        cost = context.settings.cost or 0
        if offer in recipe.offers:
            continue
        if isinstance(cost, dict):
            costs = [value for key, value in cost.items() if find_label(key, [offer])]
            if not costs:
                raise Refusal(f'uplift_cost lacks the offer "{offer}", which "{name}" tried.')
            cost = costs[0]
        amount = part.table.find_amount(cost, "uplift_cost")
        recipe = replace(recipe, offers=[*recipe.offers, offer], cost=[*recipe.cost, amount])
    return recipe


def _programme(context: Context, frozen: dict[str, Recipe]) -> list[str]:
    """The campaigns with a global holdout that are in the same terms as the latest of them."""
    names = [name for name in frozen if context.campaigns[name].has_global_holdout]
    names.sort(key=lambda name: context.campaigns[name].days)
    terms = {n: (frozen[n].outcome.name, frozen[n].sign, frozen[n].has_revenue) for n in names}
    return [name for name in names if terms[name] == terms[names[-1]]]


def _given_part(context: Context, results: Table) -> Part:
    frozen, own_id = context.frozen, context.settings.id
    campaign = _campaign(results, frozen)
    named = fetch(context.engine, f"select distinct {campaign} as name from {results.source}")
    if not named:
        raise Refusal("uplift_results is empty: it has no row under its header. Export it again.")
    campaigns = [name for name in frozen if {"name": name} in named]
    if not campaigns:
        raise Refusal(
            f'uplift_results names no frozen campaign: it has "{named[0]["name"]}", and the '
            f"frozen ones are {', '.join(frozen)}."
        )
    has_own_id = own_id and (results.get(own_id) or not results.get("client_id"))
    id = results.find(own_id if own_id and has_own_id else "client_id", "uplift_id")
    return Part(results, campaigns, {"campaign": campaign, "client_id": results.as_text(id)})


def _events_part(context: Context, built: Built, given: list[str]) -> Part:
    """Results that the user gives for a campaign win over the events."""
    campaigns = [name for name in context.frozen if name not in [*built.waiting, *given]]
    table = built.table(context, "events", built.frozen)
    names = ", ".join(map(table.dialect.literal, campaigns))
    rows = f"select * from {built.frozen} where {f'campaign in ({names})' if names else 'false'}"
    columns = {"campaign": "campaign", "client_id": "client_id"}
    return Part(replace(table, source=f"({rows}) as covered"), campaigns, columns, True)


def _campaign(results: Table, frozen: dict[str, Recipe]) -> str:
    if not frozen:
        raise Refusal(
            "uplift_results is set, but no campaign is frozen in this warehouse. "
            "Freeze one with uplift_campaign."
        )
    if column := results.get("campaign"):
        return results.as_text(column)
    if len(frozen) > 1:
        raise Refusal(
            f'uplift_results needs a column "campaign", as several are frozen: {", ".join(frozen)}.'
        )
    return results.dialect.literal(next(iter(frozen)))


def _is_fit(context: Context, name: str, part: Part, training: Recipe, built: Built | None) -> bool:
    """To be learned from. What the events read out cannot be taken back, so that only warns."""
    frozen = context.frozen[name]
    unfrozen = _unfrozen_features(frozen, training, built.features if built else [])
    reason = built.unfit.get(name) if built else None
    if not part.is_of_events:
        part.table.problems.extend(
            f'{fault} with the campaign "{name}", so its rows cannot be trained on. Leave the '
            "feature out; or move the campaign from uplift_results to the history, with the "
            "feature as it was then; or only read it out, with uplift_model: latest."
            for fault in unfrozen
        )
    elif not context.campaigns[name].controls:
        reason = "it has no holdout"
    elif unfrozen:
        reason = f"t{unfrozen[0][1:]} with it"
    elif not training.is_measured_by_events:
        reason = "not all of this training's amounts are events"
    elif not set(frozen.offers) <= set(training.offers):
        reason = "the history lacks one of its offers"
    elif training.cluster and not frozen.cluster:
        reason = "it was frozen without clusters"
    if reason and context.campaigns[name].size:
        detail = f'The campaign "{name}" is read out, but not learned from: {reason}.'
        context.cautions.append(Caution("learned_from", name, detail))
    return not reason


def _unfrozen_features(frozen: Recipe, training: Recipe, rebuilt: list[str]) -> list[str]:
    """Such a feature would be missing on exactly the newest rows, which the scores follow most."""

    def sort(feature: Feature) -> tuple[bool, bool]:
        return feature.is_text, feature.kind == "date"

    kept = {each.name.lower(): sort(each) for each in frozen.features}
    return [
        f'The feature "{each.name}" was '
        + ("frozen as another type" if each.name.lower() in kept else "not frozen")
        for each in training.features
        if kept.get(each.name.lower()) != sort(each) and each.name not in rebuilt
    ]
