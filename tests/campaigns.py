"""Small simulated campaigns whose truth is known."""

import numpy as np
import pandas as pd
from scipy.special import expit

SETTINGS = {
    "id": "id",
    "treatment": "arm",
    "control": "none",
    "outcome": "bought",
    "features": ["age", "visits", "region"],
}
MONEY = {"revenue": "revenue", "cost": "cost"}


def people(rows, seed=0, first_id=1):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": np.arange(first_id, first_id + rows),
            "age": rng.normal(40, 10, rows).round(1),
            "visits": rng.poisson(3, rows),
            "region": rng.choice(["north", "south", "east"], rows, p=[0.5, 0.3, 0.2]),
        }
    )


def chance(frame, is_sent):
    lift = 0.2 + 1.2 * (frame.region == "north") - 0.04 * (frame.age - 40)
    return expit(-2.5 + 0.35 * frame.visits + is_sent * lift)


def respond(frame, is_sent, seed=0):
    """What people do, given who was sent a coupon worth 4."""
    rng = np.random.default_rng([seed, 1])
    bought = (rng.random(len(frame)) < chance(frame, is_sent)).astype(int)
    revenue = (bought * rng.gamma(4, 5, len(frame))).round(2)
    return frame.assign(bought=bought, revenue=revenue, cost=4.0 * bought * is_sent)


def campaign(rows=3000, seed=0, propensity=0.5):
    frame = people(rows, seed)
    propensity = propensity(frame) if callable(propensity) else propensity
    is_sent = np.random.default_rng([seed, 2]).random(rows) < propensity
    return respond(frame, is_sent, seed).assign(arm=np.where(is_sent, "coupon", "none"))


def true_uplift(frame):
    return chance(frame, 1) - chance(frame, 0)


def sales(frame, base, lift, seed=0):
    """A randomised campaign in which the offer adds `lift` to the chance of buying."""
    sent, luck = np.random.default_rng([seed, 9]).random((2, len(frame)))
    bought = luck < base + (sent < 0.5) * lift
    return frame.assign(arm=np.where(sent < 0.5, "coupon", "none"), bought=bought.astype(int))
