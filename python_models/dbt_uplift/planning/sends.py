"""When each row of the history was sent, or in the control, would have been."""

from dataclasses import replace

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.arms import find_arms
from dbt_uplift.planning.clock import DAY, TIME_KINDS, Clock, day_of
from dbt_uplift.planning.recipe import Column, Recipe
from dbt_uplift.planning.settings import Settings
from dbt_uplift.planning.table import IS_SENT, SEND_DAY, SEND_TIME, Table
from dbt_uplift.refusal import Caution, Refusal, refuse_any


def with_send_times(
    engine: Engine,
    history: Table,
    settings: Settings,
    stored: Recipe | None,
    clock: Clock,
    cautions: list[Caution],
) -> Table:
    """The history with the columns SEND_TIME, SEND_DAY and IS_SENT."""
    sent_at = history.find(settings.sent_at or "", "uplift_sent_at", TIME_KINDS)
    id = history.find_id(settings.id)
    treatment = history.find(settings.treatment or "", "uplift_treatment")
    period = history.find_optional(settings.period, "uplift_period")
    refuse_any(history.problems)

    no_outcome = Column("", "0", "integer")
    arms = stored or find_arms(engine, history, id, treatment, no_outcome, settings.control)
    is_sent = f"{history.as_text(treatment)} <> {history.dialect.literal(arms.control)}"
    time, text = clock.time(history, sent_at), history.as_text(sent_at)
    label = f"coalesce({history.as_text(period)}, '')" if period else "''"
    periods = fetch(
        engine,
        f"""select label, min(sent) as earliest, max(sent) as latest,
            percentile_disc(0.5) within group (order by sent) as middle,
            count(*) - count(sent) as untimed, count(fault) as faults, max(fault) as example
        from (
            select {label} as label, {time} as sent,
                if({time} is null, coalesce({text}, if({is_sent}, '', null)), null) as fault
            from {history.source}
        ) as sends
        group by label having count(sent) < count(*) order by label""",
    )
    if faults := sum(each["faults"] for each in periods):
        example = max(each["example"] or "" for each in periods)
        raise Refusal(
            f'The send time "{sent_at.name}" is empty or unreadable on {faults} rows of the history'
            + (f' (one is "{example}")' if example else " that got an offer")
            + ". Fill it in as 2026-01-31 or 2026-01-31 10:00, or remove those rows."
        )

    # A stored model reads the history only for the offers that were sent.
    if periods and not stored:
        for each in periods:
            _check_period(each, sent_at, period, cautions)
        middles = {each["label"]: str(int(each["middle"])) for each in periods}
        time = f"coalesce({time}, {history.by_label(label, middles)})"
    added = {
        SEND_TIME: time,
        SEND_DAY: f"cast('1970-01-01' as date) + {day_of(time)}",
        IS_SENT: is_sent,
    }
    selected = ", ".join(f"{value} as {name}" for name, value in added.items())
    source = f"(select *, {selected} from {history.source}) as timed"
    return Table.of(engine, history.setting, source, history.problems)


def _check_period(
    times: dict, sent_at: Column, period: Column | None, cautions: list[Caution]
) -> None:
    rows = f'{times["untimed"]} control rows have no "{sent_at.name}"'
    where = f'the period "{times["label"]}"' if period else "the history"
    if times["middle"] is None:
        raise Refusal(f"{rows}, and no row of {where} has one to give them. Fill it in.")
    days = times["latest"] // DAY - times["earliest"] // DAY + 1
    if days > 1 and not period:
        raise Refusal(
            f"{rows}, and the sends span {days} days. Name the campaign's column in uplift_period, "
            "so that they take their campaign's time, or fill it in."
        )
    if days > 2:
        detail = (
            f"{rows}, so they take the middle send time of {where}. Its sends span {days} days, so "
            "the arms are not measured over quite the same days. Fill it in if you can."
        )
        cautions.append(Caution("send_times", times["label"], detail))


def period_of(history: Table, settings: Settings) -> Column | None:
    if not settings.period and (day := history.get(SEND_DAY)):
        return replace(day, name=settings.sent_at or "")
    return history.find_optional(settings.period, "uplift_period")


def dates_after_sending(engine: Engine, history: Table, recipe: Recipe, clock: Clock) -> list[str]:
    """A date such as the last order's, exported today, holds what the offer did."""
    dates = [f.source for f in recipe.features if f.is_age and f.source.name not in recipe.allow]
    counts = ", ".join(
        f"count(if({clock.age(history, date, SEND_TIME)} < 0, 1, null)) as late_{place}"
        for place, date in enumerate(dates)
    )
    found = fetch(engine, f"select {counts} from {history.source}")[0] if dates else {}
    return [
        f'The date "{date.name}" lies after the send on {rows} rows, so it looks like it was '
        "recorded later. Leave it out with uplift_exclude or, if it was known before sending, keep "
        "it with uplift_allow."
        for date, rows in zip(dates, found.values(), strict=True)
        if rows
    ]
