"""The dual of the linear programme that allocates offers under several caps."""

from dataclasses import dataclass, replace

import numpy as np

from dbt_uplift.targeting.limits import Limit, Sends, limits_used

MOST_SOLVED = 9_000  # options in one programme
ROUNDS = 3


@dataclass(frozen=True)
class Options:
    client: np.ndarray  # counted from 0, in random order
    gain: np.ndarray
    sends: Sends

    def total(self, rows: np.ndarray, into: np.ndarray, client: np.ndarray) -> Options:
        """These rows, added up into new options of new clients."""
        _, first, place = np.unique(into, return_index=True, return_inverse=True)
        gain, clients, spend = (
            np.bincount(place, each[rows])
            for each in (self.gain, self.sends.clients, self.sends.spend)
        )
        offer, group = self.sends.offer[rows][first], self.sends.group[rows][first]
        _, client = np.unique(client[first], return_inverse=True)
        return Options(client, gain, Sends(offer, group, clients, spend))


def duals(options: Options, limits: list[Limit]) -> np.ndarray:
    """A first few clients give rough prices. Then all count, merged where the choice is alike."""
    some = np.arange(min(len(options.gain), MOST_SOLVED))
    share = options.sends.clients[some].sum() / options.sends.clients.sum()
    scaled = [replace(limit, allowed=share * limit.allowed) for limit in limits]
    prices = _solve(options.total(some, some, options.client[some]), scaled)
    for _ in range(ROUNDS if len(some) < len(options.gain) else 0):
        prices = _solve(_merged(options, limits, prices), limits)
    return prices


def _merged(options: Options, limits: list[Limit], prices: np.ndarray) -> Options:
    """Each client's best two options, added up over clients who are about as near to switching."""
    sends, client = options.sends, options.client
    surplus = (options.gain - prices @ limits_used(limits, sends)) / sends.clients
    ranked = np.lexsort((-surplus, client))
    starts = np.flatnonzero(np.diff(client[ranked], prepend=-1))
    has_second = np.diff(starts, append=len(ranked)) > 1
    best, second = ranked[starts], ranked[starts + has_second]

    # A client switches between the two, or between the best and nothing, whichever is nearer. That
    # goes by rank: if offers are nearly alike, every lead is small, yet some clients must drop out.
    lead = np.where(has_second, surplus[best] - surplus[second], np.inf)
    to_second, to_nothing = (
        each.argsort(kind="stable").argsort() for each in (lead, np.abs(surplus[best]))
    )
    is_near_second = has_second & (to_second < to_nothing) & (surplus[best] > 0)
    margin = np.where(is_near_second, to_second, to_nothing)
    traits = [sends.group[best], sends.offer[best], sends.offer[second], has_second, is_near_second]
    traits.append(surplus[best] > 0)
    kind = np.ravel_multi_index(traits, [trait.max() + 1 for trait in traits])
    _, kind, sizes = np.unique(kind, return_inverse=True, return_counts=True)
    rank = np.empty(len(kind))
    rank[np.lexsort((margin, kind))] = np.arange(len(kind)) - (sizes.cumsum() - sizes).repeat(sizes)
    bands = max(4, MOST_SOLVED // (2 * len(sizes)))
    merged = kind * bands + (bands * np.sqrt(rank / sizes[kind])).astype(int)

    rows, clients = np.r_[best, second[has_second]], np.r_[merged, merged[has_second]]
    return options.total(rows, 2 * clients + (np.arange(len(rows)) >= len(best)), clients)


def _solve(options: Options, limits: list[Limit]) -> np.ndarray:
    from scipy import sparse  # slow to import
    from scipy.optimize import linprog

    uses, size = limits_used(limits, options.sends), len(options.gain)
    # The solver's tolerances are absolute, so every row is scaled to about 1.
    units, typical = np.maximum(uses.max(axis=1).toarray().ravel(), 1e-200), options.gain.mean()
    allowed = np.minimum([limit.allowed for limit in limits], uses.sum(axis=1) + units) / units
    one_each = sparse.csr_array((np.ones(size), (options.client, np.arange(size))))
    solved = linprog(
        -options.gain / typical,
        sparse.vstack([uses / units[:, None], one_each]),
        np.r_[allowed, np.ones(one_each.shape[0])],
        method="highs-ipm",
    )
    return -solved.ineqlin.marginals[: len(limits)] * typical / units
