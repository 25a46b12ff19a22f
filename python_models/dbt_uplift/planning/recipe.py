"""What a model was trained from. It is stored in `uplift_models.settings`, so names are format."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self


@dataclass(frozen=True)
class Column:
    name: str
    sql: str
    kind: str  # integer, fraction, boolean, date or text; otherwise the engine's own type


Amount = Column | float


@dataclass(frozen=True)
class Feature:
    name: str
    column: str  # f_0, f_1, ...: users' names are quoted only where an input is read
    source: Column
    kind: Literal["number", "date", "category", "ordinal"]
    is_text: bool
    levels: list[str]  # of an ordinal, in order
    is_age: bool = False  # a date, read as the days from it to the send


@dataclass(frozen=True)
class FeedFeatures:
    """What is built from one input of events."""

    name: str
    windows: list[int]  # in days, rising
    reach: int  # the days that the events went back before every send
    amounts: list[str]
    levels: dict[str, list[str]]  # the commonest of each category
    is_built_in: bool = False  # the client's earlier sends


@dataclass(frozen=True)
class Recipe:
    id: Column
    period: Column | None
    treatment: Column
    outcome: Column
    split: Column | None
    compare: list[Column]
    features: list[Feature]
    allow: list[str]
    control: str
    offers: list[str]
    revenue: Amount
    cost: list[Amount]  # by offer, as are the next two if they are given
    propensity: list[Amount]
    true_effect: list[Amount]
    learners: list[str]  # the first writes the scores
    targets: list[str]  # the last decides the audience
    is_conversion: bool
    has_revenue: bool
    has_money: bool
    clients_recur: bool
    settings: dict[str, Any]
    # Format 1 lacks these.
    goal: str | None = None
    cost_is: str | None = None
    control_cost: Amount = 0
    weight: Column | None = None
    cluster: Column | None = None
    degrees_of_freedom: float | None = None  # that the clusters leave
    judges_every_row: bool = False  # by outer folds, and not one held-out part
    score_period: str | None = None  # its label; None pools the periods
    periods: Literal["one", "ordered", "unordered"] | None = None
    feeds: list[FeedFeatures] = field(default_factory=list)
    measures: list[str] = field(default_factory=list)  # the amounts that are events in the window
    harms: list[Column] = field(default_factory=list)
    harm_costs: list[float] = field(default_factory=list)
    tried_offers: int = 0  # so many of the last offers are known only from frozen campaigns

    def dumps(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    @classmethod
    def loads(cls, text: str) -> Self:
        def typed(value: Any) -> Any:
            match value:
                case list():
                    return [typed(item) for item in value]
                case {"source": source}:
                    return Feature(**value | {"source": Column(**source)})
                case {"windows": _}:
                    return FeedFeatures(**value)
                case {"sql": _}:
                    return Column(**value)
            return value

        stored = json.loads(text)
        settings = stored.pop("settings")
        return cls(**{name: typed(value) for name, value in stored.items()}, settings=settings)

    @property
    def is_blank(self) -> bool:
        """A first test's, which scores nothing."""
        return not self.offers

    @property
    def sign(self) -> int:
        return -1 if self.goal == "decrease" else 1

    @property
    def offset(self) -> int:
        """Models raise offset + sign * outcome. Doing that again gives the outcome back."""
        return int(self.goal == "decrease" and self.is_conversion)

    @property
    def is_measured_by_events(self) -> bool:
        return set(self.amount_names) <= set(self.measures)

    @property
    def amount_names(self) -> list[str]:
        """The columns that a campaign's results need."""
        amounts = [self.outcome, self.revenue, self.control_cost, *self.cost, *self.harms]
        return [amount.name.lower() for amount in amounts if isinstance(amount, Column)]
