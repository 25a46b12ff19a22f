"""The hotel voucher demo in NumPy, after the case study in Maddalena's causal-inference-studies."""

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.simulation import N_CLIENTS, Scenario, campaign

CHANNELS = {"paid_search": 0.35, "organic": 0.25, "email": 0.15, "direct": 0.2, "app_push": 0.05}
DEVICES = {"mobile_web": 0.55, "desktop": 0.3, "app": 0.15}
TIERS = {"tier1": 0.5, "tier2": 0.35, "tier3": 0.15}
FUNNEL_DEPTHS = {0: 0.25, 1: 0.4, 2: 0.28, 3: 0.07}
LEAD_TIMES = {0: 0.06, 1: 0.05, 2: 0.05, 3: 0.05, 5: 0.07, 7: 0.07, 10: 0.08, 14: 0.09}
LEAD_TIMES |= {21: 0.11, 30: 0.12, 45: 0.09, 60: 0.07, 90: 0.05, 120: 0.04}
COMMISSION, VOUCHER = 0.15, 0.05


def demo(
    seed: int,
    n_history: int = 20_000,
    n_clients: int = N_CLIENTS,
    *,
    targeted: bool = True,
    has_effect: bool = True,
    order_values: str = "lognormal",
) -> Scenario:
    """`order_values` is lognormal, pareto (heavy-tailed) or tiered (three price points)."""
    rng, n = np.random.default_rng(seed), n_history + n_clients

    def draw(shares: dict) -> np.ndarray:
        return rng.choice(list(shares), n, p=list(shares.values()))

    channel, device, tier = draw(CHANNELS), draw(DEVICES), draw(TIERS)
    lead_time, depth = draw(LEAD_TIMES), draw(FUNNEL_DEPTHS)
    paid, email = channel == "paid_search", channel == "email"
    desktop, app = device == "desktop", device == "app"
    price_sort = rng.random(n) < np.where(paid, 0.5, 0.35)
    coupon_user = rng.random(n) < np.where(email, 0.35, 0.25)
    saw_ad = rng.random(n) < np.where(paid, 0.45, 0.2)
    tenure, hour = rng.integers(0, 1800, n), rng.integers(0, 24, n)
    planner = (lead_time >= 8) & (lead_time <= 60)
    features = pd.DataFrame(
        {
            "channel": channel,
            "device": device,
            "dest_tier": tier,
            "lead_time": lead_time,
            "funnel_depth": depth,
            "price_sort_used": price_sort.astype(int),
            "past_coupon_user": coupon_user.astype(int),
            "recent_ad_exposure": saw_ad.astype(int),
            "tenure_days": tenure,
            "hour_local": hour,
        }
    )

    sending = -3 + 1.2 * paid + 0.6 * email - 0.2 * app + np.array([0.5, 0.3, 0, -0.3])[depth]
    sending += 0.2 * planner + 0.5 * price_sort + 0.4 * coupon_user + 0.8 * saw_ad
    booking = -3.5 + 0.2 * desktop + 0.1 * app + 0.4 * (tier == "tier1") + 0.2 * (tier == "tier2")
    booking += (
        np.array([0, 0.5, 1.2, 2])[depth] + 0.0002 * tenure + 0.05 * np.cos(np.pi * hour / 12)
    )
    booking += np.array([0.15, 0.05, 0, -0.05, -0.1])[np.digitize(lead_time, [2, 8, 31, 91])]
    lift = rng.normal(0, 0.02, n) + 1.35 * paid + 0.2 * email - 0.15 * app
    lift += np.array([0.5, 0.15, 0, -0.2])[depth] + planner * (0.25 + 0.05 * price_sort)
    lift += 0.45 * price_sort - 0.25 * coupon_user

    log_value = 5 + 0.5 * (tier == "tier1") - 0.4 * (tier == "tier3") + 0.004 * lead_time
    mean_value = np.exp(log_value + 0.2 * desktop)
    spread = {
        "lognormal": lambda: rng.lognormal(-(0.6**2) / 2, 0.6, n),
        "pareto": lambda: (1 + rng.pareto(2.5, n)) * 0.6,
        "tiered": lambda: rng.choice([0.4, 1, 4], n, p=[0.5, 0.4, 0.1]),
    }[order_values]()

    def money(value: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
        return [COMMISSION * value] * 2, [0 * value, VOUCHER * value]

    return campaign(
        rng,
        features,
        expit(sending) if targeted else 0.5,
        [expit(booking), expit(booking + has_effect * lift)],
        money=money(mean_value * spread),
        expected_money=money(mean_value),
        n_clients=n_clients,
    )
