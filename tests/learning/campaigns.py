"""Build the library's inputs from simulated campaigns, as the SQL models do from real ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.simulation import Scenario
from dbt_uplift.learning.data import Campaign, Sample
from dbt_uplift.learning.fitted import Training
from dbt_uplift.learning.propensity import fit_propensity
from dbt_uplift.learning.training import train


def encode(scenario: Scenario) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The history's features, the clients' features, and which columns hold level codes."""
    both = pd.concat([scenario.history[scenario.features], scenario.clients])
    large = [name for name in both.select_dtypes(exclude="number") if both[name].nunique() > 12]
    both = pd.get_dummies(both.assign(**{name: pd.factorize(both[name])[0] + 1 for name in large}))
    features, n = both.to_numpy(np.float32), len(scenario.history)
    return np.asfortranarray(features[:n]), features[n:], both.columns.isin(large)


def sample_of(features: np.ndarray, arm: np.ndarray, **overrides) -> Sample:
    rng, (n, d) = np.random.default_rng(99), features.shape
    sample = Sample(
        features=np.asfortranarray(features, np.float32),
        categorical=np.zeros(d, bool),
        arm=np.asarray(arm, int),
        weight=np.ones(n),
        bucket=rng.integers(0, 60, n),
        is_test=rng.random(n) < 0.25,
        period=np.zeros(n, int),
    )
    return replace(sample, **overrides)


def rows_of(sample: Sample) -> tuple[np.ndarray, ...]:
    return sample.features, sample.period, sample.bucket, sample.is_test


def campaign_of(sample: Sample, outcome, chances, revenue=None, cost=None) -> Campaign:
    """`chances` are by arm, or by row and arm."""
    return Campaign(
        **vars(sample),
        outcome=outcome,
        is_conversion=bool(np.isin(outcome, (0, 1)).all()),
        propensity=np.zeros((len(outcome), 1)) + chances,
        revenue=revenue,
        cost=cost,
        ipc_targets=None,
    )


def fit(
    sample: Sample, outcome, revenue=None, cost=None, learner="auto", baselines=()
) -> tuple[Campaign, Training]:
    outcome = np.asarray(outcome, float)
    propensity_fit = fit_propensity(sample)
    propensity = propensity_fit.cross_fitted(*rows_of(sample))
    campaign = campaign_of(sample, outcome, propensity, revenue, cost)
    if revenue is not None and campaign.is_conversion:
        inverse = (sample.arm[:, None] == np.arange(propensity.shape[1])) / propensity
        profit = np.where(outcome == 1, revenue - cost, np.nan)
        targets = profit[:, None] * (inverse[:, 1:] - inverse[:, :1])
        campaign = replace(campaign, ipc_targets=targets)
    return campaign, train(campaign, propensity_fit.model, learner, list(baselines), lambda _: None)


def fit_scenario(scenario: Scenario, **options) -> tuple[Campaign, Training, np.ndarray]:
    """The campaign, its training, and the unseen clients' features."""
    history = scenario.history
    features, clients, categorical = encode(scenario)
    sample = sample_of(features, history["arm"], categorical=categorical)
    money = [history[name].to_numpy() for name in ("revenue", "cost") if name in history]
    return *fit(sample, history["outcome"], *money, **options), clients


def doubly_robust(campaign: Campaign, training: Training) -> np.ndarray:
    expected = training.nuisance(*rows_of(campaign))[0]
    in_arm = campaign.arm[:, None] == np.arange(campaign.n_arms)
    by_arm = expected + in_arm * (campaign.outcome[:, None] - expected) / campaign.propensity
    return by_arm[:, 1:] - by_arm[:, :1]


def rmse(estimate: np.ndarray, truth: np.ndarray) -> float:
    return float(np.sqrt(np.mean((estimate - truth) ** 2)))
