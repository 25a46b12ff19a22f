"""Simulated campaigns, each hard in its own way."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from benchmarks.simulation import N_CLIENTS, Scenario, campaign, numbered

NIE_WAGER_SHAPE = (4_000 + N_CLIENTS, 12)


def _nie_wager(
    rng: np.random.Generator,
    x: np.ndarray,
    propensity: np.ndarray | float,
    middle: np.ndarray,
    effect: np.ndarray | float,
) -> Scenario:
    """Set-ups A to D of Nie and Wager (2021), with noise of deviation 1."""
    means, noise = [middle - effect / 2, middle + effect / 2], rng.normal(size=len(middle))
    return campaign(rng, numbered(x.T), propensity, means, [m + noise for m in means])


def nie_wager_a(seed: int) -> Scenario:
    """Hard nuisances and an easy effect."""
    rng = np.random.default_rng(seed)
    x = rng.random(NIE_WAGER_SHAPE).T
    wave = np.sin(np.pi * x[0] * x[1])
    middle = wave + 2 * (x[2] - 0.5) ** 2 + x[3] + x[4] / 2
    return _nie_wager(rng, x, wave.clip(0.1, 0.9), middle, (x[0] + x[1]) / 2)


def nie_wager_b(seed: int) -> Scenario:
    """A randomised trial."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=NIE_WAGER_SHAPE).T
    middle = np.maximum(x[0] + x[1], x[2]).clip(0) + (x[3] + x[4]).clip(0)
    return _nie_wager(rng, x, 0.5, middle, x[0] + np.logaddexp(0, x[1]))


def nie_wager_c(seed: int) -> Scenario:
    """Strong confounding and a constant effect."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=NIE_WAGER_SHAPE).T
    return _nie_wager(rng, x, expit(-x[1] - x[2]), 2 * np.logaddexp(0, x[:3].sum(axis=0)), 1)


def nie_wager_d(seed: int) -> Scenario:
    """Unrelated arms."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=NIE_WAGER_SHAPE).T
    treated, control = x[:3].sum(axis=0).clip(0), (x[3] + x[4]).clip(0)
    propensity = 1 / (1 + np.exp(-x[0]) + np.exp(-x[1]))
    return _nie_wager(rng, x, propensity, (treated + control) / 2, treated - control)


def steps(seed: int) -> Scenario:
    """Rates that jump at thresholds, and add up on the scale of probability."""
    rng = np.random.default_rng(seed)
    x = rng.random((10, 20_000 + N_CLIENTS))
    a, b, c, d, e = rng.uniform(0.25, 0.75, 5)
    control = 0.1 + 0.15 * (x[0] > a) + 0.1 * (x[1] > b) * (x[2] < c)
    effect = 0.15 * (x[3] > d) * (x[0] > a) + 0.08 * (x[4] < e) - 0.03
    return campaign(rng, numbered(x.T), 0.3 + 0.3 * (x[1] > b), [control, control + effect])


def both_signs(seed: int) -> Scenario:
    """An offer that helps some and puts off as many others."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(15, 20_000 + N_CLIENTS))
    margin = -1.2 + 0.6 * x[0] - 0.4 * x[1] + 0.3 * np.abs(x[2]) + 0.25 * x[0] * x[3]
    lift = 0.6 * np.tanh(2 * x[1]) - 0.3 * x[4] + 0.3 * x[2] * (x[5] > 0)
    return campaign(rng, numbered(x.T), 0.5, [expit(margin), expit(margin + lift)])


def missing_values(seed: int) -> Scenario:
    """A fifth of the values are missing, and being missing matters."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(12, 20_000 + N_CLIENTS))
    missing = rng.random(x.shape) < 0.2
    x[missing] = 0
    margin = -1.5 + 0.5 * x[0] + 0.4 * x[1].clip(0) - 0.6 * missing[2] + 0.3 * x[3]
    lift = 0.3 + 0.7 * missing[0] + 0.35 * x[2] - 0.4 * missing[4] * (x[1] > 0)
    propensity = expit(-0.5 + 0.5 * x[0] + 0.6 * missing[2])
    features = numbered(np.where(missing, np.nan, x).T)
    return campaign(rng, features, propensity, [expit(margin), expit(margin + lift)])


def large_category(seed: int) -> Scenario:
    """150 cities of uneven size, each with its own rate and its own effect."""
    rng, n = np.random.default_rng(seed), 30_000 + N_CLIENTS
    x, sizes = rng.normal(size=(6, n)), 1 / np.arange(3, 153)
    city = rng.choice(150, n, p=sizes / sizes.sum())
    rate, response = rng.normal(size=(2, 150))[:, city]
    margin = -1.6 + 0.5 * rate + 0.5 * x[0] - 0.3 * x[1]
    lift = 0.4 + 0.35 * response + 0.3 * x[2]
    features = numbered(x.T).assign(city=[f"city_{i}" for i in city])
    propensity = expit(0.3 * rate + 0.3 * x[0] - 0.3)
    return campaign(rng, features, propensity, [expit(margin), expit(margin + lift)])


def rare_and_wide(seed: int) -> Scenario:
    """2% convert, and 75 of the 80 features are useless."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(80, 40_000 + N_CLIENTS))
    x[1::2] = x[1::2] > 0.5
    margin = -4.6 + 0.6 * x[0] + 0.5 * x[1] - 0.4 * x[2].clip(-1, 1)
    lift = 0.2 + 0.5 * x[3] + 0.4 * (x[4] > 0.3) - 0.15 * x[0]
    return campaign(rng, numbered(x.T), 0.5, [expit(margin), expit(margin + lift)])


def skewed_spend(seed: int) -> Scenario:
    """The outcome is spend: mostly zero, and heavy-tailed otherwise."""
    rng, n = np.random.default_rng(seed), 20_000 + N_CLIENTS
    x = rng.normal(size=(10, n))
    margin = -1.8 + 0.5 * x[0] - 0.4 * x[1]
    chances = [expit(margin), expit(margin + 0.4 + 0.4 * (x[2] > 0) - 0.2 * x[1])]
    basket = np.exp(3.5 + 0.4 * x[0] + 0.2 * x[3])
    baskets = [basket, basket * (1.05 + 0.1 * np.tanh(x[4]))]
    luck, spread = rng.random(n), rng.lognormal(-0.5, 1, n)
    means = [chance * basket for chance, basket in zip(chances, baskets, strict=True)]
    spend = [(luck < c) * basket * spread for c, basket in zip(chances, baskets, strict=True)]
    features = numbered(x.T).assign(x0=np.exp(4 + x[0]))
    return campaign(rng, features, expit(0.4 * x[0]), means, spend)


def three_offers(seed: int) -> Scenario:
    """Two sizes of one discount, and free shipping, which suits other clients."""
    rng, n = np.random.default_rng(seed), 30_000 + N_CLIENTS
    x, region = rng.normal(size=(8, n)), rng.choice(["north", "south", "east", "west"], n)
    margin = -1.8 + 0.6 * x[0] + 0.3 * np.sin(2 * x[1]) + 0.3 * (region == "west")
    thrift = 0.4 + 0.35 * x[2] - 0.15 * x[0]
    lifts = [0, 0.6 * thrift, 1.3 * thrift, 0.6 * (region == "north") + 0.3 * x[3].clip(0)]
    propensity = softmax(np.column_stack([0 * x[0], 0.3 * x[0], 0.4 * x[2], -0.3 * x[1]]), axis=1)
    features = numbered(x.T).assign(region=region)
    return campaign(rng, features, propensity[:, 1:], [expit(margin + lift) for lift in lifts])


def fixed_coupon(seed: int) -> Scenario:
    """A coupon of fixed worth, which also swells baskets. Margins vary, and some are refunded."""
    rng, n = np.random.default_rng(seed), 30_000 + N_CLIENTS
    x, member = rng.normal(size=(8, n)), rng.random(n) < 0.3
    margin = -2 + 0.7 * x[0] + 0.8 * member
    lift = 0.5 + 0.35 * x[1] - 0.4 * member
    basket = 22 + 6 * x[2].clip(-2, 2) + 8 * member
    baskets, costs = [basket, basket + 2], [np.zeros(n), np.full(n, 8.0)]
    spread = rng.gamma(2, 0.5, n) * np.where(rng.random(n) < 0.04, -0.2, 1.05)
    return campaign(
        rng,
        pd.concat([numbered(x.T), pd.Series(member.astype(int), name="member")], axis=1),
        expit(-0.5 + 0.6 * x[0]),
        [expit(margin), expit(margin + lift)],
        money=([basket * spread for basket in baskets], costs),
        expected_money=(baskets, costs),
    )
