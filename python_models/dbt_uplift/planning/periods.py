"""Putting periods in order of time, and choosing the one that the next campaign will resemble."""

import calendar
import re
from dataclasses import dataclass
from datetime import datetime

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.recipe import Column
from dbt_uplift.planning.settings import Label
from dbt_uplift.planning.table import Table
from dbt_uplift.refusal import Refusal, nearest
from dbt_uplift.sql import number

MOST_LABELS = 5000
MONTHS = {
    name.lower(): month
    for names in (calendar.month_name, calendar.month_abbr)
    for month, name in enumerate(names)
    if name
} | {"sept": 9}


@dataclass(frozen=True)
class Periods:
    order: str  # SQL for a number that rises with time
    labels: list[str]  # the latest first, if they have an order
    is_ordered: bool
    is_dated: bool = False  # then `order` is in days since 1970


def find_periods(engine: Engine, table: Table, column: Column | None) -> Periods:
    if column is None or column.kind == "absent":
        return Periods("0e0", [""], is_ordered=True)
    label, is_text = table.as_text(column), column.kind == "text"
    order = label if is_text else table.as_number(column)
    rows = fetch(
        engine,
        f"select distinct {label} as label, {order} as place from {table.source}"
        f" where {label} is not null order by place desc limit {MOST_LABELS + 1}",
    )
    labels = [row["label"] for row in rows]
    if not is_text or not labels:
        return Periods(table.as_number(column), labels, True, column.kind == "date")
    if len(labels) > MOST_LABELS:
        raise Refusal(
            f'uplift_period "{column.name}" has over {MOST_LABELS} labels. Give it as a date.'
        )
    in_time = in_order_of_time(labels)
    places = {name: number(place) for place, name in enumerate(in_time or labels[::-1])}
    return Periods(table.by_label(label, places), list(places)[::-1], in_time is not None)


def score_period(periods: Periods, frozen_at: dict[str, float], given: Label | None) -> str | None:
    """The period's label, or None for all of them. `frozen_at` has the campaigns with results."""
    campaigns = sorted(frozen_at, key=frozen_at.__getitem__, reverse=True)
    labels = [*campaigns, *periods.labels]
    if given is None:
        is_history_later = (
            campaigns and periods.is_dated and _days(periods) > frozen_at[campaigns[0]]
        )
        if is_history_later:
            return periods.labels[0]
        return labels[0] if len(labels) > 1 and (campaigns or periods.is_ordered) else None
    if given == "all":
        return None
    for label in labels:
        if str(given).lower() in (label.lower(), re.sub(r" 00:00:00\S*$", "", label)):
            return label
    raise Refusal(
        f'uplift_score_period "{given}" is no period of the history or the results. '
        f'Did you mean "{nearest(str(given), labels)}", or all?'
    )


def _days(periods: Periods) -> float:
    return (datetime.fromisoformat(periods.labels[0][:10]) - datetime(1970, 1, 1)).days


def in_order_of_time(labels: list[str]) -> list[str] | None:
    """None unless the labels differ only in numbers and months, and these give one clear order."""
    if len(labels) == 1:
        return labels
    words = [re.findall(r"\d+|[^\W\d_]+", label.lower()) for label in labels]
    shapes = {
        tuple("9" if w.isdigit() else "may" if w in MONTHS else w for w in each) for each in words
    }
    if len(shapes) > 1:
        return None
    (shape,) = shapes
    numbers = [
        [int(w) if w.isdigit() else MONTHS[w] for w in each if w.isdigit() or w in MONTHS]
        for each in words
    ]
    parts = [kind for kind in shape if kind in ("9", "may")]
    orders = {
        tuple(label for _, label in sorted(zip(keys, labels, strict=True)))
        for keys in _readings(numbers, parts)
        if len(set(keys)) == len(keys)
    }
    return list(orders.pop()) if len(orders) == 1 else None


def _readings(numbers: list[list[int]], parts: list[str]) -> list[list[tuple[int, ...]]]:
    """Each plausible way to read the labels' numbers, as keys to sort by."""
    columns = list(zip(*numbers, strict=True))
    month = parts.index("may") if "may" in parts else None
    years = [
        place
        for place, column in enumerate(columns)
        if all(1900 < value < 2200 for value in column)
        # Beside a month's name or number, 26 and 27 are years, but 5 and 19 are days.
        or (place and place != month and min(column) >= 20 and max(column) - min(column) <= 5)
    ]
    if month is not None and not years:  # the year turns in the longest gap between the months
        present = sorted(set(columns[month]))
        gaps = {now: (now - present[place - 1]) % 12 for place, now in enumerate(present)}
        starts = [now for now, gap in gaps.items() if gap == max(gaps.values())]
        return [[((row[month] - start) % 12, *row) for row in numbers] for start in starts]

    year = max(years, key=lambda place: columns[place][0], default=None)
    rest = [place for place in range(len(columns)) if place != year]
    orders = [rest]
    if month is not None:
        orders = [sorted(rest, key=lambda place: place != month)]
    elif year == 2 and len(rest) == 2:  # the day or the month may come first
        orders = [order for order in (rest, rest[::-1]) if max(columns[order[0]]) <= 12]
    first = [] if year is None else [year]
    return [[tuple(row[place] for place in first + order) for row in numbers] for order in orders]
