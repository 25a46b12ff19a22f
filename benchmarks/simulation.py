"""What a scenario holds, and the steps that simulators share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

N_CLIENTS = 10_000


@dataclass(frozen=True)
class Scenario:
    history: pd.DataFrame
    clients: pd.DataFrame  # unseen in the history
    uplift: np.ndarray  # (clients, offers), as are the other truths
    profit_uplift: np.ndarray | None = None
    expected_cost: np.ndarray | None = None

    @property
    def features(self) -> list[str]:
        return list(self.clients.columns)


def numbered(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values).add_prefix("x")


def campaign(
    rng: np.random.Generator,
    features: pd.DataFrame,
    propensity: np.ndarray | float,
    means: list[np.ndarray],
    outcomes: list[np.ndarray] | None = None,
    *,
    money: tuple[list[np.ndarray], list[np.ndarray]] | None = None,
    expected_money: tuple[list[np.ndarray], list[np.ndarray]] | None = None,
    n_clients: int = N_CLIENTS,
) -> Scenario:
    """Assign arms, and keep the last `n_clients` rows unseen. Lists have one item per arm.

    `propensity` is the chance of the only offer, or (rows, offers). Without `outcomes`, the means
    are chances of converting. `money` is the revenue and the cost of a conversion.
    """
    n = len(features)
    offers = np.broadcast_to(np.transpose(propensity), (len(means) - 1, n))
    arm = (rng.random(n) < offers[::-1].cumsum(axis=0)).sum(axis=0)
    mean = np.column_stack(means)

    def own(by_arm: list[np.ndarray]) -> np.ndarray:
        return np.column_stack(by_arm)[np.arange(n), arm]

    outcome = own(outcomes) if outcomes else (rng.random(n) < own(means)).astype(int)
    history = features.assign(arm=arm, outcome=outcome)
    past, unseen = slice(n - n_clients), slice(n - n_clients, n)
    profit_uplift = expected_cost = None
    if money and expected_money:
        history = history.assign(revenue=outcome * own(money[0]), cost=outcome * own(money[1]))
        revenue, cost = ((mean * np.column_stack(amounts))[unseen] for amounts in expected_money)
        profit_uplift, expected_cost = (revenue - cost)[:, 1:] - revenue[:, :1], cost[:, 1:]
    clients = features[unseen].reset_index(drop=True)
    uplift = mean[unseen, 1:] - mean[unseen, :1]
    return Scenario(history[past], clients, uplift, profit_uplift, expected_cost)
