"""Campaigns drawn at random from a broad family, so that no learner can be tuned to them.

A seed decides the features, the shapes of the baseline and of the effect, the scale on which
they add up, the rate of conversion and the targeting. It gives the same world at any size.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from benchmarks.simulation import N_CLIENTS, Scenario, campaign, numbered

# Of standard normal traits, (rows, traits), which the learner sees only through the features.
Shape = Callable[[np.random.Generator, np.ndarray], np.ndarray]

MARGINS: list[Callable[[np.ndarray], np.ndarray]] = [
    lambda z: z,
    lambda z: np.exp(z),
    lambda z: (100 * ndtr(z)).round(),
    lambda z: np.floor(np.exp(0.5 + 0.8 * z)),
    lambda z: 1.0 * (z > 0.5),
]


def _rules(rng: np.random.Generator, z: np.ndarray) -> np.ndarray:
    total = np.zeros(len(z))
    for _ in range(rng.integers(2, 7)):
        holds = np.ones(len(z), bool)
        for trait in rng.choice(z.shape[1], rng.integers(1, 4), replace=False):
            holds &= rng.choice([-1, 1]) * z[:, trait] > rng.uniform(-0.9, 0.5)
        total += rng.normal() * holds
    return total


def _smooth(rng: np.random.Generator, z: np.ndarray) -> np.ndarray:
    total = np.zeros(len(z))
    for _ in range(rng.integers(2, 6)):
        some = z[:, rng.choice(z.shape[1], rng.integers(1, 4), replace=False)]
        along = some @ rng.normal(size=some.shape[1]) / np.sqrt(some.shape[1])
        bump = np.exp(-((some - rng.normal(0, 0.7, some.shape[1])) ** 2).mean(axis=1))
        total += rng.normal() * np.sin(along + rng.uniform(0, 2 * np.pi)) + 2 * rng.normal() * bump
    return total


def _network(rng: np.random.Generator, z: np.ndarray) -> np.ndarray:
    some = z[:, rng.choice(z.shape[1], rng.integers(3, 9), replace=False)]
    units = rng.integers(3, 10)
    inputs = 1.5 * some @ rng.normal(size=(some.shape[1], units)) / np.sqrt(some.shape[1])
    activation = np.tanh if rng.random() < 0.5 else lambda a: a.clip(0)
    return activation(inputs + rng.normal(0, 0.7, units)) @ rng.normal(size=units)


def _many_small(rng: np.random.Generator, z: np.ndarray) -> np.ndarray:
    lines, bends = rng.normal(size=(2, z.shape[1]))
    return z @ lines + 0.5 * np.abs(z - rng.normal(0, 0.5, z.shape[1])) @ bends


SHAPES: dict[str, Shape] = {
    "rules": _rules,
    "smooth": _smooth,
    "network": _network,
    "many small": _many_small,
}


def shape_of(seed: int) -> str:
    """The effect's. Any four seeds in a row have one each."""
    return list(SHAPES)[seed % len(SHAPES)]


def drawn(seed: int, n_history: int, rate: float | None = None) -> Scenario:
    world, n = np.random.default_rng([seed, 0]), n_history + N_CLIENTS
    rng = np.random.default_rng([seed, n_history])
    features, traits = _features(world, rng, n)

    def standard(shape: Shape) -> np.ndarray:
        values = shape(world, traits)
        return (values - values.mean()) / (values.std() or 1)

    drawn_rate = np.exp(world.uniform(np.log(0.02), np.log(0.45)))
    rate = rate or drawn_rate
    habit = standard(list(SHAPES.values())[world.integers(len(SHAPES))])
    margin = logit(rate) + world.uniform(0.4, 1) * habit
    lift = world.uniform(0, 0.5) + world.uniform(0.25, 0.65) * standard(SHAPES[shape_of(seed)])
    if world.random() < 0.5:
        treated = expit(margin + lift)
    else:  # the effect adds to the chance, whatever the baseline
        treated = (expit(margin) + rate * (1 - rate) * lift).clip(0.001, 0.999)
    targeting = world.choice([0, 0.5]) * (0.8 * habit + 0.6 * traits[:, 0])
    propensity = expit(logit(world.uniform(0.3, 0.7)) + targeting).clip(0.05, 0.95)
    return campaign(rng, features, propensity, [expit(margin), treated])


def _features(
    world: np.random.Generator, rng: np.random.Generator, n: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """Correlated columns of many kinds, one of them text, and the traits that they show."""
    d = world.integers(8, 25)
    loadings = world.normal(size=(3, d)) * world.uniform(0.2, 0.7)
    z = rng.standard_normal((n, 3)) @ loadings + rng.standard_normal((n, d))
    z /= np.sqrt(1 + (loadings**2).sum(axis=0))
    kinds = world.integers(len(MARGINS), size=d)
    features = numbered(np.column_stack([MARGINS[kind](z[:, i]) for i, kind in enumerate(kinds)]))

    # A trait holds no more than its feature shows, so that the true effect can be learned.
    for i in np.flatnonzero(kinds == 3):
        z[:, i] = (np.log(features.iloc[:, i] + 0.5) - 0.5) / 0.8
    for i in np.flatnonzero(kinds == 4):
        z[:, i] = 2 * features.iloc[:, i] - 1
    levels = world.integers(3, 9)
    level = (ndtr(z[:, -1] + rng.standard_normal(n)) * levels).astype(int).clip(max=levels - 1)
    segment = np.array([f"segment_{i}" for i in range(levels)], object)[level]
    traits = np.column_stack([z, world.permutation(np.linspace(-1.5, 1.5, levels))[level]])
    return features.assign(segment=segment), traits
