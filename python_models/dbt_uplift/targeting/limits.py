"""The caps, each as a limit on what some sends use."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class Sends:
    """Rows that each stand for some sends of one offer in one group."""

    offer: np.ndarray
    group: np.ndarray
    clients: np.ndarray
    spend: np.ndarray


@dataclass(frozen=True)
class Limit:
    cap: Literal["stock", "budget", "max_clients"]
    subject: str  # the offer or the group, if it has one
    allowed: float

    def covers(self, offer: np.ndarray, group: np.ndarray) -> np.ndarray:
        if self.cap == "max_clients":
            return np.ones(len(offer), bool)
        return (offer if self.cap == "stock" else group) == self.subject

    def use(self, sends: Sends) -> np.ndarray:
        amount = sends.spend if self.cap == "budget" else sends.clients
        return amount * self.covers(sends.offer, sends.group)


def limits_of(brief: dict[str, Any]) -> list[Limit]:
    """The narrowest first."""
    given = [
        *(("stock", offer, stock) for offer, stock in brief["stock"].items()),
        *(("budget", group, budget) for group, budget in brief["budgets"].items()),
        ("max_clients", "", brief["max_clients"]),
    ]
    return [Limit(*each) for each in given if each[2] is not None]
