"""causalml and EconML, used as a competent analyst would use them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from causalml.inference.meta import BaseRRegressor, BaseSRegressor, BaseTRegressor, BaseXRegressor
from econml.dml import CausalForestDML, LinearDML
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.simulation import Scenario

DEFAULT = {"verbose": -1, "random_state": 0, "n_jobs": 1}  # scenarios run side by side
TUNED = DEFAULT | {
    "num_leaves": 8,
    "learning_rate": 0.05,
    "n_estimators": 150,
    "min_child_samples": 50,
}

# The history's features, arms and responses, and the clients' features, to (clients, offers).
Peer = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def _causalml(
    learner: type, settings: dict, x: np.ndarray, arm: np.ndarray, y: np.ndarray, new: np.ndarray
) -> np.ndarray:
    model = learner(LGBMRegressor(**settings), control_name=0)
    if learner in (BaseSRegressor, BaseTRegressor):
        model.fit(X=x, treatment=arm, y=y)
        return model.predict(new)
    logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(x, arm)

    def propensity(features: np.ndarray) -> dict[int, np.ndarray]:
        control, *offers = logistic.predict_proba(features).T
        return {k: (e / (e + control)).clip(0.01, 0.99) for k, e in enumerate(offers, start=1)}

    model.fit(X=x, treatment=arm, y=y, p=propensity(x))
    return model.predict(new, p=propensity(new))


def _econml(
    learner: type, x: np.ndarray, arm: np.ndarray, y: np.ndarray, new: np.ndarray
) -> np.ndarray:
    model = learner(
        model_y=LGBMRegressor(**TUNED),
        model_t=LGBMClassifier(**TUNED),
        discrete_treatment=True,
        random_state=0,
    )
    model.fit(y, arm, X=x, inference=None)
    return model.const_marginal_effect(new).reshape(len(new), -1)


_META = {"s": BaseSRegressor, "t": BaseTRegressor, "x": BaseXRegressor, "r": BaseRRegressor}
DEFAULT_PEERS: dict[str, Peer] = {
    **{f"causalml_{name}": partial(_causalml, cls, DEFAULT) for name, cls in _META.items()},
    "econml_forest": partial(_econml, CausalForestDML),
    "econml_linear": partial(_econml, LinearDML),
}
TUNED_PEERS: dict[str, Peer] = {
    f"causalml_{name}_tuned": partial(_causalml, cls, TUNED) for name, cls in _META.items()
}
PEERS = DEFAULT_PEERS | TUNED_PEERS


def estimate(peer: str, scenario: Scenario, target: str = "outcome") -> np.ndarray:
    """A peer's effects on `outcome` or `profit` for the scenario's clients, (clients, offers)."""
    history = scenario.history
    y = history["outcome"] if target == "outcome" else history["revenue"] - history["cost"]
    x, new = _encode(history[scenario.features], scenario.clients)
    return PEERS[peer](x, history["arm"].to_numpy(), y.to_numpy(float), new)


def _encode(history: pd.DataFrame, clients: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    one_hot = OneHotEncoder(drop="first", handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer(
        (one_hot, make_column_selector(dtype_exclude="number")),
        remainder=SimpleImputer(add_indicator=True),
    )
    return encoder.fit_transform(history), encoder.transform(clients)
