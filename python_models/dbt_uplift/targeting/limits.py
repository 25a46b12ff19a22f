"""The caps, each as a limit on what some sends use."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Sends:
    """Rows that each stand for some sends of one offer in one group, which are both codes."""

    offer: np.ndarray
    group: np.ndarray
    clients: np.ndarray
    spend: np.ndarray


@dataclass(frozen=True)
class Limit:
    cap: Literal["stock", "budget", "max_clients"]
    subject: str  # the offer or the group, if it has one
    code: int  # the subject's
    allowed: float

    def covers(self, offer: np.ndarray, group: np.ndarray) -> np.ndarray:
        if self.cap == "max_clients":
            return np.ones(offer.shape, bool)
        return (offer if self.cap == "stock" else group) == self.code

    def amounts(self, sends: Sends) -> np.ndarray:
        return sends.spend if self.cap == "budget" else sends.clients


def limits_of(brief: dict[str, Any]) -> list[Limit]:
    """The narrowest first. An offer's code is its position, and a group's its place from 0."""
    stock, budgets = brief["stock"], enumerate(brief["budgets"].items())
    given: list[Any] = [
        *(("stock", offer, position, stock.get(offer)) for position, offer, *_ in brief["offers"]),
        *(("budget", group, place, budget) for place, (group, budget) in budgets),
        ("max_clients", "", 0, brief["max_clients"]),
    ]
    return [Limit(*each) for each in given if each[-1] is not None]


def group_codes(groups: pa.ChunkedArray, brief: dict[str, Any]) -> np.ndarray:
    return np.asarray(pc.index_in(groups, pa.array(list(brief["budgets"]), groups.type)), int)


def limits_used(limits: list[Limit], sends: Sends) -> Any:
    """A sparse matrix of what each row uses of each limit."""
    from scipy import sparse  # slow to import

    rows = [np.flatnonzero(limit.covers(sends.offer, sends.group)) for limit in limits]
    amounts = [limit.amounts(sends)[each] for limit, each in zip(limits, rows, strict=True)]
    ends = np.cumsum([0, *map(len, rows)])
    shape = len(limits), len(sends.offer)
    return sparse.csr_array((np.concatenate(amounts), np.concatenate(rows), ends), shape)
