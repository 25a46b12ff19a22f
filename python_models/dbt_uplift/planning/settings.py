"""Every setting, without its `uplift_` prefix: the form that it takes, and its default."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from dbt_uplift.refusal import nearest

Input = str | list[str]  # a model's or seed's name, a path, or [source, table]
Amount = str | float  # a column's name, or one number for every row
Label = str | float | bool


@dataclass(frozen=True)
class Form:
    fits: Callable[[Any], bool]
    description: str

    @property
    def by_offer(self) -> Form:
        return self.by("offer")

    def by(self, key: str) -> Form:
        return Form(
            lambda value: all(
                map(self.fits, value.values() if isinstance(value, dict) else [value])
            ),
            f"{self.description}, or a map with one for each {key}",
        )


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _are_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 1e300


def _are_orders(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(item, list) for item in value.values())


def _parses(read: Callable[[str], Any]) -> Callable[[Any], bool]:
    def fits(value: Any) -> bool:
        try:
            return isinstance(value, str) and bool(read(value))
        except ValueError, KeyError, OSError:
            return False

    return fits


def _are_feeds(value: Any) -> bool:
    forms = {"input": INPUT, "id": NAME, "at": NAME, "amounts": NAMES, "categories": NAMES}
    return isinstance(value, dict) and all(
        re.fullmatch(r"[a-z][a-z0-9_]*", name)
        and isinstance(feed, dict)
        and {"input", "at"} <= feed.keys() <= forms.keys()
        and all(forms[key].fits(item) for key, item in feed.items())
        for name, feed in value.items()
    )


QUOTE = "(put quotes around one that YAML reads as a number or as yes or no)"
INPUT = Form(
    lambda value: _is_text(value) or (_are_texts(value) and len(value) == 2),
    "a model name, [source, table] or a path",
)
RESULTS = Form(lambda value: value is True or INPUT.fits(value), f"{INPUT.description}, or true")
NAME = Form(_is_text, f"a name {QUOTE}")
NAMES = Form(lambda value: _is_text(value) or _are_texts(value), f"a list of names {QUOTE}")
LABEL = Form(lambda value: not isinstance(value, list | dict) and value != "", "one label")
ORDERS = Form(_are_orders, "a map such as {size: [small, medium, large]}")
AMOUNT = Form(
    lambda value: _is_text(value) or _is_number(value), "a column or a number of 0 or more"
)
NUMBER = Form(_is_number, "a number of 0 or more")
COUNT = Form(lambda value: _is_number(value) and value % 1 == 0, "a whole number of 0 or more")
SHARE = Form(
    lambda value: _is_number(value) and value < 1, "a share from 0 to below 1, such as 0.1"
)
FLAG = Form(lambda value: isinstance(value, bool), "true or false")
DAYS = Form(lambda value: COUNT.fits(value) and 1 <= value <= 3650, "whole days, from 1 to 3650")
TIME = Form(_parses(datetime.fromisoformat), "a time such as 2026-01-31 or 2026-01-31 10:00+01:00")
ZONE = Form(_parses(ZoneInfo), "a time zone such as Europe/Berlin")
FEEDS = Form(
    _are_feeds,
    "a map such as {orders: {input: shop_orders, at: ordered_at}}, with names in lower case. "
    "Each has input and at, and may have id, amounts and categories",
)
LABELS = Form(
    lambda value: isinstance(value, list) and bool(value) and all(map(LABEL.fits, value)),
    "a list of offers, such as [coupon, gift]",
)
IDS = Form(
    lambda value: LABELS.fits(value) and len(value) <= 10_000,
    "a list of at most 10,000 client ids, such as [17, 4711]",
)
STOCKS = Form(
    lambda value: isinstance(value, dict) and all(map(COUNT.fits, value.values())),
    "a map from offer to a whole number, such as {gift: 5000}",
)
HARMS = Form(
    lambda value: isinstance(value, dict) and all(map(_is_number, value.values())),
    "a map from each harm to what one costs, such as {unsubscribed: 25}",
)
ELIGIBILITY = Form(
    lambda value: (
        all(each is True or _is_text(each) for each in value.values()) and bool(value)
        if isinstance(value, dict)
        else _is_text(value)
    ),
    f"a column's name {QUOTE}, or a map from offer to a column or true",
)
RATE = Form(lambda value: SHARE.fits(value) and value > 0, "a share between 0 and 1, such as 0.05")
DEMOS = Form(lambda value: FLAG.fits(value) or value == "shop", "true, false or shop")

# What a change of the setting takes. A model keeps its "remembered" ones until others are given.
Stage = Literal["training", "remembered", "scoring", "targeting"]


def one_of(*choices: str) -> Form:
    return Form(lambda value: value in choices, " or ".join(choices))


def setting(form: Form, stage: Stage, default: Any = None) -> Any:
    return field(default_factory=lambda: default, metadata={"form": form, "stage": stage})


@dataclass(frozen=True)
class Settings:
    history: Input | None = setting(INPUT, "scoring")
    clients: Input | None = setting(INPUT, "scoring")
    results: Input | bool | None = setting(RESULTS, "scoring")
    id: str | None = setting(NAME, "remembered")
    period: str | None = setting(NAME, "remembered")
    events: dict[str, dict[str, Any]] | None = setting(FEEDS, "scoring")
    sent_at: str | None = setting(NAME, "remembered")
    as_of: str | None = setting(TIME, "scoring")
    window_days: int | None = setting(DAYS, "training")
    time_zone: str | None = setting(ZONE, "remembered")
    score_period: Label | None = setting(LABEL, "training")
    cluster: str | None = setting(NAME, "training")
    weight: str | None = setting(NAME, "training")
    treatment: str | None = setting(NAME, "training")
    control: Label = setting(LABEL, "training", False)
    outcome: str | None = setting(NAME, "training")
    goal: str | None = setting(one_of("increase", "decrease"), "training")
    features: list[str] | Literal["all"] | None = setting(NAMES, "training")
    exclude: list[str] = setting(NAMES, "training", [])
    allow: list[str] = setting(NAMES, "training", [])
    ordinal: dict[str, list[Label]] = setting(ORDERS, "training", {})
    revenue: Amount | None = setting(AMOUNT, "training")
    cost: Amount | dict[str, Amount] | None = setting(AMOUNT.by_offer, "training")
    cost_is: str | None = setting(one_of("paid", "face_value"), "training")
    send_cost: float | dict[str, float] = setting(NUMBER.by_offer, "remembered", 0)
    harms: dict[str, float] = setting(HARMS, "training", {})
    propensity: Amount | dict[str, Amount] | None = setting(AMOUNT.by_offer, "training")
    split: str | None = setting(NAME, "training")
    true_effect: Amount | dict[str, Amount] | None = setting(AMOUNT.by_offer, "training")
    compare: list[str] = setting(NAMES, "training", [])
    learner: str = setting(NAME, "training", "auto")
    baselines: list[str] | None = setting(NAMES, "training")
    model: Label | None = setting(LABEL, "scoring")
    offers: list[Label] | None = setting(LABELS, "targeting")
    budget: float | dict[str, float] | None = setting(NUMBER.by("group"), "targeting")
    budget_by: str | None = setting(NAME, "targeting")
    stock: dict[str, int] = setting(STOCKS, "targeting", {})
    max_clients: int | None = setting(COUNT, "targeting")
    eligible: str | dict[str, str | bool] | None = setting(ELIGIBILITY, "remembered")
    rest_days: int = setting(COUNT, "targeting", 0)
    global_holdout: float = setting(SHARE, "targeting", 0)
    confidence: float = setting(SHARE, "targeting", 0.9)
    campaign: Label | None = setting(LABEL, "targeting")
    holdout: float | None = setting(SHARE, "targeting")
    explore: float = setting(SHARE, "targeting", 0)
    new_cost: float | dict[str, float] | None = setting(NUMBER.by_offer, "targeting")
    base_rate: float = setting(RATE, "targeting", 0.05)
    wanted_effect: float | None = setting(RATE, "targeting")
    absent_as_zero: bool = setting(FLAG, "scoring", False)
    explain: list[Label] | None = setting(IDS, "targeting")
    schema: str | None = setting(NAME, "scoring")
    output: str | None = setting(NAME, "targeting")
    parquet: bool = setting(FLAG, "targeting", False)
    export_sql: str | None = setting(
        one_of("duckdb", "postgres", "snowflake", "bigquery", "databricks"), "targeting"
    )
    write_to: str | None = setting(NAME, "targeting")
    # The demo's models read these themselves.
    demo: bool | str | None = setting(DEMOS, "scoring")
    demo_rows: int | None = setting(COUNT, "scoring")
    demo_clients: int | None = setting(COUNT, "scoring")
    demo_seed: int | None = setting(COUNT, "scoring")
    demo_assignment: str | None = setting(one_of("targeted", "randomised"), "scoring")

    def measured(self) -> list[str]:
        """What is known only after sending: columns of the history, or events in the window."""
        return _names([self.outcome, self.revenue, self.cost, *self.harms])

    def columns_with_a_role(self) -> list[str]:
        roles: list[Any] = [
            self.id,
            self.period,
            self.treatment,
            self.propensity,
            self.split,
            self.sent_at,
        ]
        roles += [self.true_effect, self.eligible, self.cluster, self.weight, *self.compare]
        return [*self.measured(), *_names(roles)]


def _names(roles: list[Any]) -> list[str]:
    values = (role.values() if isinstance(role, dict) else [role] for role in roles)
    return [name.lower() for names in values for name in names if isinstance(name, str)]


FORMS: dict[str, Form] = {each.name: each.metadata["form"] for each in fields(Settings)}

DEMO = {
    "id": "client_id",
    "treatment": "offer",
    "control": "none",
    "outcome": "booked",
    "features": [
        *("channel", "device", "dest_tier", "lead_time", "funnel_depth", "price_sort_used"),
        *("past_coupon_user", "recent_ad_exposure", "tenure_days", "hour_local"),
    ],
    "ordinal": {"dest_tier": ["tier1", "tier2", "tier3"]},
    "revenue": "revenue",
    "cost": "voucher_cost",
    "true_effect": "true_uplift",
}


SHOP = {
    "id": "customer_id",
    "treatment": "offer",
    "control": "none",
    "sent_at": "sent_at",
    "as_of": "2026-07-07 10:00:00",
    "events": {
        "orders": {"at": "ordered_at", "amounts": ["margin"], "categories": ["department"]},
        "visits": {"at": "visited_at"},
    },
    "outcome": "orders",
    "window_days": 14,
    "revenue": "orders.margin",
    "cost": "orders.discount",
}


def of_stages(values: dict[str, Any], *stages: Stage) -> dict[str, Any]:
    names = [each.name for each in fields(Settings) if each.metadata["stage"] in stages]
    return {name: values[name] for name in names if name in values}


def well_formed(given: dict[str, Any], problems: list[str]) -> dict[str, Any]:
    """The given settings that are known and have their form. A lone name becomes a list."""
    accepted = {}
    for name, value in given.items():
        if name not in FORMS:
            hint = f"Did you mean uplift_{nearest(name, FORMS)}?"
            problems.append(f"uplift_{name} is not a setting. {hint}")
        elif not FORMS[name].fits(value):
            shown = json.dumps(value, ensure_ascii=False)[:300]
            problems.append(f"uplift_{name} is {shown}, but must be {FORMS[name].description}.")
        elif FORMS[name] is NAMES and _is_text(value) and (name, value) != ("features", "all"):
            accepted[name] = [value]
        else:
            accepted[name] = value
    return accepted
