"""The event plan: all that `models/events/` needs, and what `uplift_plan` then starts from."""

from dataclasses import asdict, replace
from typing import Any

from dbt_uplift.engine import fetch
from dbt_uplift.events.campaigns import FOR_RESULTS, Campaign, for_events, frozen_campaigns
from dbt_uplift.events.cover import Cover, check_next_send, cover_of
from dbt_uplift.events.features import (
    EARLIER_SENDS,
    EventFeature,
    choose_features,
    name_features,
    summed_windows,
    trend_windows,
)
from dbt_uplift.events.feeds import Feed, open_feed
from dbt_uplift.events.flat import Joins
from dbt_uplift.events.ids import Key, check_ids
from dbt_uplift.events.measures import Measure, check_filled, covered_sends, measures_among
from dbt_uplift.planning.built import Built
from dbt_uplift.planning.clock import DAY, as_date, has_zone
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.features import MOST_FEATURES
from dbt_uplift.planning.project import Project
from dbt_uplift.planning.recipe import Column, FeedFeatures
from dbt_uplift.planning.table import IS_SENT, SEND_TIME, Query, Table
from dbt_uplift.refusal import Caution, Refusal, refuse_any


def make_event_plan(context: Context, project: Project) -> dict[str, Any]:
    settings, stored, as_of = context.settings, context.stored, context.clock.as_of
    given = settings.events or {}
    own = measures_among(stored.measures if stored else settings.measured(), given)
    of_frozen = (name for recipe in context.frozen.values() for name in recipe.measures)
    measures = list(dict.fromkeys([*own, *measures_among(of_frozen, given)]))
    refuse_any(_missing_settings(context, project, own))

    history, clients, results, files = context.open(bool(stored and EARLIER_SENDS in stored.feeds))
    tables = {table.setting: table for table in (history, clients) if table}
    people = [(table, table.find_id(settings.id)) for table in tables.values()]
    feeds = {
        name: open_feed(
            context, name, feed, [m.amount for m in measures if m.feed == name and m.amount]
        )
        for name, feed in sorted(given.items())
    }
    key = Key.shared_by([*people, *((feed.table, feed.id) for feed in feeds.values())])
    keys = {table.setting: key.of(table, id) for table, id in people}
    for feed in feeds.values():
        check_ids(context, feed, people, key)
    for measure in own:
        check_filled(context, measure, feeds[measure.feed])
    _check_zones(context, history, feeds)
    refuse_any(clients.problems)

    if history and not stored:
        cover, chosen, campaigns = _for_training(context, history, keys["history"], feeds, own)
    elif not stored:
        cover, (chosen, campaigns) = None, _without_history(context, feeds, project.trains)
    else:
        cover, chosen = None, stored.feeds
        campaigns = frozen_campaigns(context, feeds, 0)
    for each in (each for each in chosen if not each.is_built_in):
        check_next_send(context, feeds[each.name], each)
    named = name_features(chosen)
    features = [feature for each in named.values() for feature in each]
    _check_count(context, features)

    joins = Joins(project, clients.dialect, features, measures)
    outcome = stored.outcome.name if stored else settings.outcome or ""
    is_of_events = len(own) == len(set(settings.measured()))
    built = Built(
        history=joins.history(history, keys["history"], own) if history and cover else None,
        clients=joins.clients(clients, keys[clients.setting], as_of),
        clients_setting=clients.setting,
        client_files=files,
        results=results.source if results else None,
        frozen=joins.frozen(),
        feeds=chosen,
        features=[feature.name for feature in features],
        measures=[measure.name for measure in own],
        next_send=context.clock.next_send.isoformat(),
        waiting={each.name: each.waits_until for each in campaigns if each.waits_until},
        next_waits_until=for_events(as_of, settings.window_days or 0)
        if is_of_events
        else FOR_RESULTS,
        unfit={each.name: each.unfit for each in campaigns if each.unfit},
        too_late_to_freeze=_too_late_to_freeze(context, own, outcome, feeds),
        cautions=context.cautions,
    )
    refuse_any(clients.problems)

    sends = {"client_id": keys.get("history", ""), "sent_time": SEND_TIME, "is_sent": IS_SENT}
    return {
        "built": asdict(built),
        "key_type": key.type,
        "as_of": as_of,
        "trains": project.trains,
        "window_days": settings.window_days if own else 0,
        "cover": cover and asdict(cover),
        "history": asdict(Query(history.source, sends)) if history and settings.sent_at else None,
        "clients": asdict(Query(clients.source, {"client_id": keys[clients.setting]})),
        "campaigns": [_campaign_row(each, bool(results), is_of_events) for each in campaigns],
        "feeds": [_for_features(each, named[each.name], feeds, key, joins) for each in chosen],
        "measured": _for_outcomes(measures, feeds, key),
    }


def _missing_settings(context: Context, project: Project, measures: list[Measure]) -> list[str]:
    settings, stored = context.settings, context.stored
    needed = {"id": "the column that names the client"}
    if not stored and "history" in project.inputs:
        needed["sent_at"] = "the history's column with the time of sending"
    if measures:
        needed["window_days"] = f'how many days after sending "{measures[0].name}" counts'
    problems = [
        f"uplift_{name} is missing. With events, set it to {meaning}."
        for name, meaning in needed.items()
        if not getattr(settings, name)
    ]
    given, had_history = settings.events or {}, bool(stored and stored.settings.get("sent_at"))
    for feed in stored.feeds if stored else []:
        if feed.is_built_in and "history" not in project.inputs and had_history:
            problems.append("The model counts each client's earlier sends. Set uplift_history.")
        elif not feed.is_built_in and feed.name not in given:
            problems.append(f'The model needs the events "{feed.name}", which uplift_events lacks.')
    return problems


def _for_training(
    context: Context, history: Table, key: str, feeds: dict[str, Feed], measures: list[Measure]
) -> tuple[Cover, list[FeedFeatures], list[Campaign]]:
    cover = cover_of(context, history, feeds, measures)
    found = (choose_features(context, feed, cover.first) for feed in feeds.values())
    chosen = [each for each in found if each]
    if not chosen and not context.settings.features:
        raise Refusal(*(each.detail for each in context.cautions if each.check == "event_start"))
    spans = [(feeds[each.name].span, each.windows[-1]) for each in chosen]
    allowed = map(str.lower, context.settings.allow)
    stops = [feeds[name].span.stale_after for name in {each.name for each in chosen} - set(allowed)]
    earliest = max((span.start - span.slack + days * DAY for span, days in spans), default=0)
    campaigns = frozen_campaigns(context, feeds, earliest)

    (sends,) = fetch(
        context.engine,
        f"select count({key}) > count(distinct {key}) as recur from {history.source}",
    )
    has_results = context.settings.results or any(not each.waits_until for each in campaigns)
    # Events of the user's own by that name say more than the history does.
    if (sends["recur"] or has_results) and EARLIER_SENDS.name not in feeds:
        chosen.append(EARLIER_SENDS)
    return replace(cover, last=min([cover.last, *stops])), chosen, campaigns


def _without_history(
    context: Context, feeds: dict[str, Feed], trains: bool
) -> tuple[list[FeedFeatures], list[Campaign]]:
    """For a first test, or for training on frozen campaigns alone."""
    campaigns = frozen_campaigns(context, feeds, 0)
    first = min((each.sent_time for each in campaigns if trains), default=context.clock.as_of)
    chosen = [each for feed in feeds.values() if (each := choose_features(context, feed, first))]
    if trains and len(campaigns) > 1 and EARLIER_SENDS.name not in feeds:
        chosen.append(EARLIER_SENDS)
    return chosen, campaigns


def _check_count(context: Context, features: list[EventFeature]) -> None:
    listed = context.settings.features
    size = len({*(listed if isinstance(listed, list) else []), *(each.name for each in features)})
    if size > MOST_FEATURES:
        raise Refusal(
            f"With the events there would be {size} features, and the limit is {MOST_FEATURES}. "
            "List fewer amounts or categories in uplift_events."
        )


def _check_zones(context: Context, history: Table | None, feeds: dict[str, Feed]) -> None:
    times: list[tuple[Table, Column | None]] = [(feed.table, feed.at) for feed in feeds.values()]
    times += [(history, history.get(context.settings.sent_at or ""))] if history else []
    names = {has_zone(table, column): column.name for table, column in times if column}
    if len(names) > 1 and not context.settings.time_zone:
        detail = (
            f'"{names[True]}" has a time zone and "{names[False]}" has none, so that is read as '
            "UTC. If it is local, set uplift_time_zone, or events fall on the wrong side of sends."
        )
        context.cautions.append(Caution("time_zone", names[False], detail))


def _too_late_to_freeze(
    context: Context, measures: list[Measure], outcome: str, feeds: dict[str, Feed]
) -> str | None:
    as_of = context.clock.as_of
    covered = covered_sends(measures, outcome, context.settings.window_days or 0, feeds)
    if not covered or any(last < as_of for _, last in covered):
        return None
    return (
        f"The events already cover the window after uplift_as_of ({as_date(as_of)}), so a campaign "
        "frozen now would be read out before it is sent. Set uplift_as_of to when it goes out."
    )


def _campaign_row(campaign: Campaign, has_results: bool, is_of_events: bool) -> list[Any]:
    is_read = not campaign.waits_until
    is_used = is_read or has_results
    replaces_history = is_read and is_of_events and not campaign.unfit
    return [campaign.name, campaign.sent_time, campaign.window_days, is_used, replaces_history]


def _events(feed: Feed, key: Key, columns: dict[str, str]) -> dict[str, Any]:
    standard = {"client_id": key.of(feed.table, feed.id), "event_time": feed.time}
    return asdict(Query(feed.table.source, standard | columns))


def _for_features(
    chosen: FeedFeatures,
    features: list[EventFeature],
    feeds: dict[str, Feed],
    key: Key,
    joins: Joins,
) -> dict[str, Any]:
    events = None
    if not chosen.is_built_in:
        feed = feeds[chosen.name]
        columns = {f"amount_{k}": feed.amount(name) for k, name in enumerate(chosen.amounts)}
        for k, (name, levels) in enumerate(chosen.levels.items()):
            codes = {level: str(code) for code, level in enumerate(levels)}
            columns[f"level_{k}"] = (
                feed.table.by_label(feed.category(name), codes) if codes else "0"
            )
        events = _events(feed, key, columns)
    return {
        "events": events,
        "windows": chosen.windows,
        "summed_windows": summed_windows(chosen),
        "trend_windows": trend_windows(chosen),
        "amounts": len(chosen.amounts),
        "levels": [len(levels) for levels in chosen.levels.values()],
        "features": [asdict(f) | {"name": joins.dialect.identifier(f.name)} for f in features],
    }


def _for_outcomes(
    measures: list[Measure], feeds: dict[str, Feed], key: Key
) -> list[dict[str, Any]]:
    measured = []
    for name, feed in feeds.items():
        own = {f"measure_{k}": each.amount for k, each in enumerate(measures) if each.feed == name}
        sums = {column: feed.amount(amount) for column, amount in own.items() if amount}
        if own:
            measured.append({"events": _events(feed, key, sums), "amounts": own})
    return measured
