"""The caps' prices against the whole linear programme."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dbt_uplift.targeting.duals import Options, duals
from dbt_uplift.targeting.limits import Limit, Sends, limits_used
from tests.reference import best_possible


@settings(max_examples=4, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 1000), share=st.sampled_from([0.01, 0.1, 0.5]), groups=st.integers(1, 9))
def test_the_prices_bound_is_within_a_thousandth_of_the_optimum(seed, share, groups):
    rng, n = np.random.default_rng(seed), 5000
    client, offer = np.divmod(np.flatnonzero(rng.random(3 * n) < 0.8), 3)
    _, client = np.unique(client, return_inverse=True)
    gain = rng.lognormal(size=n)[client] * rng.gamma(3, 1 + offer)
    cost = rng.gamma(4, 0.25 * (1 + offer))
    sends = Sends(offer + 1, rng.integers(groups, size=n)[client], np.ones(len(gain)), cost)
    limits = [Limit("stock", "", 3, 0.2 * share * n), Limit("max_clients", "", 0, share * n)]
    limits += [
        Limit("budget", "", g, rng.uniform(0, 3) * share * n / groups) for g in range(groups)
    ]

    prices, uses = duals(Options(client, gain, sends), limits), limits_used(limits, sends)
    allowed, surplus = [limit.allowed for limit in limits], np.zeros(n)
    np.maximum.at(surplus, client, gain - prices @ uses)
    best = best_possible(client, gain, list(zip(uses.toarray(), allowed, strict=True)))
    assert best * (1 - 1e-6) <= surplus.sum() + prices @ allowed <= best * 1.001


def test_offers_that_differ_only_in_cost_get_the_budget_s_true_price():
    rng, n = np.random.default_rng(0), 100_000
    client, offer = np.divmod(np.arange(2 * n), 2)
    value, spend = rng.lognormal(size=n), rng.gamma(4, 0.25, n)
    gain = (value[client] - 0.01 * offer) * (1 + 1e-3 * rng.random(2 * n))
    sends = Sends(offer + 1, np.zeros(2 * n, int), np.ones(2 * n), spend[client] + 0.01 * offer)
    limits = [Limit("stock", "", 1, 0.02 * n), Limit("budget", "", 0, 0.1 * n)]

    best_first = np.argsort(-value / spend)
    last = best_first[spend[best_first].cumsum().searchsorted(0.1 * n)]
    _, price = duals(Options(client, gain, sends), limits)
    assert price == pytest.approx(value[last] / spend[last], rel=0.02)
