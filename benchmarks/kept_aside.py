"""Simulators that played no part in designing or tuning the learner."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from benchmarks.simulation import N_CLIENTS, Scenario, campaign, numbered


def churn(seed: int) -> Scenario:
    """Most clients stay. A call cuts the hazard of the unhappy, and wakes the dormant."""
    rng, n = np.random.default_rng(seed), 15_000 + N_CLIENTS
    months, usage = rng.gamma(2, 12, n).round(), rng.lognormal(2, 1, n)
    complaints = rng.poisson(0.3 + 2 / (1 + usage))
    plan = rng.choice(["basic", "plus", "family", "pro"], n, p=[0.4, 0.3, 0.2, 0.1])
    features = numbered(rng.normal(size=(n, 8))).assign(
        months=months, usage=usage, complaints=complaints, plan=plan
    )
    hazard = 0.08 + 0.3 * np.exp(-months / 10) + 0.1 * complaints + 0.1 * (plan == "basic")
    called = hazard * np.where(complaints > 0, 0.55, 0.9) + 0.25 * np.exp(-usage / 3)
    return campaign(rng, features, expit(-2 + 3 * hazard), [np.exp(-hazard), np.exp(-called)])


def store_visits(seed: int) -> Scenario:
    """Overdispersed counts. The offer works near a store, and best in middle age."""
    rng, n = np.random.default_rng(seed), 10_000 + N_CLIENTS
    east, north = rng.uniform(-1, 1, (2, n))
    age, habit = rng.integers(18, 80, n), rng.gamma(2, 1, n)
    nearness = np.exp(-((east - 0.3) ** 2 + (north + 0.2) ** 2) / 0.4)
    features = numbered(rng.random((n, 6))).assign(
        east=east, north=north, age=age, past_visits=rng.poisson(3 * habit), habit=habit
    )
    control = 0.3 + np.sqrt(habit) * (0.5 + nearness)
    means = [control, control + 1.2 * nearness * np.exp(-(((age - 45) / 20) ** 2))]
    mood = rng.gamma(4, 0.25, n)
    return campaign(rng, features, 0.7, means, [rng.poisson(mean * mood) for mean in means])


def latent_tastes(seed: int) -> Scenario:
    """Thirty correlated features, all of which matter a little, through a small random network."""
    rng, n = np.random.default_rng(seed), 20_000 + N_CLIENTS
    x = rng.normal(size=(n, 4)) @ rng.normal(size=(4, 30)) / 2.5 + 0.6 * rng.normal(size=(n, 30))
    tastes = np.tanh(x @ rng.normal(size=(30, 6)) / 4 + rng.normal(size=6) / 2)
    margin = -0.9 + tastes @ rng.normal(size=6) / 4
    lift = 0.15 + tastes @ rng.normal(size=6) / 7
    propensity = expit(margin + 0.3)
    return campaign(rng, numbered(x), propensity, [ndtr(margin), ndtr(margin + lift)])


def rule_based(seed: int) -> Scenario:
    """Segments of recency, frequency and spend, each with its own rate and effect; two offers."""
    rng, n = np.random.default_rng(seed), 25_000 + N_CLIENTS
    recency, frequency = rng.integers(1, 365, n), rng.geometric(0.25, n)
    spend = frequency * rng.lognormal(3.5, 0.7, n)
    source = rng.choice([f"source_{i}" for i in range(20)], n)
    features = pd.DataFrame(
        {"recency": recency, "frequency": frequency, "spend": spend, "source": source}
    )
    segment = 4 * np.digitize(recency, [45, 180]) + 2 * (frequency >= 4) + (spend > 150)
    control = rng.uniform(0.06, 0.3, 12)[segment]
    effects = rng.choice([-0.04, 0, 0, 0.05, 0.12], (2, 12))[:, segment]
    propensity = np.column_stack([np.where(recency > 180, 0.5, 0.25), np.full(n, 0.25)])
    return campaign(rng, features, propensity, [control, *(control + effects)])
