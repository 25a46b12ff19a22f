"""The peers, used as a competent analyst would use them."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from causalml.inference.meta import BaseRRegressor, BaseSRegressor, BaseTRegressor, BaseXRegressor
from econml.dml import CausalForestDML, LinearDML
from econml.policy import DRPolicyTree
from lightgbm import LGBMClassifier, LGBMRegressor, early_stopping
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from stochtree import BCFModel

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


def _policy_tree(x: np.ndarray, arm: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """1 for whom it sends to, and otherwise 0."""
    model = DRPolicyTree(
        model_regression=LGBMRegressor(**TUNED),
        model_propensity=LGBMClassifier(**TUNED),
        max_depth=3,
        random_state=0,
    )
    return model.fit(y, arm, X=x).predict(new)[:, None]


def _bcf(x: np.ndarray, arm: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The Bayesian causal forest (Hahn, Murray and Carvalho, 2020), at stochtree's defaults."""
    logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(x, arm)
    model = BCFModel()
    model.sample(
        X_train=x,
        Z_train=arm.astype(float),
        y_train=y,
        propensity_train=logistic.predict_proba(x)[:, 1],
        X_test=new,
        Z_test=np.ones(len(new)),
        propensity_test=logistic.predict_proba(new)[:, 1],
        general_params={"random_seed": 0, "num_threads": 1},
    )
    return model.tau_hat_test.mean(axis=-1).reshape(len(new), 1)


def _grf(x: np.ndarray, arm: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    with TemporaryDirectory() as folder:
        history, clients, effects = (Path(folder) / name for name in ("history", "new", "effects"))
        np.savetxt(history, np.column_stack([x, arm, y]), delimiter=",")
        np.savetxt(clients, new, delimiter=",")
        script = Path(__file__).with_name("grf.R")
        subprocess.run(["Rscript", script, history, clients, effects], check=True)
        return np.loadtxt(effects)[:, None]


def _lightgbm(x: np.ndarray, arm: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """An S-learner of a conversion, stopped early on a tenth of the rows."""
    rows, stops = np.column_stack([x, arm]), np.arange(len(x)) % 10 == 0
    model = LGBMClassifier(n_estimators=2000, **DEFAULT).fit(
        rows[~stops],
        y[~stops],
        eval_set=[(rows[stops], y[stops])],
        callbacks=[early_stopping(20, verbose=False)],
    )
    control, treated = (
        model.predict_proba(np.column_stack([new, np.full(len(new), sent)])) for sent in (0, 1)
    )
    return (treated - control)[:, 1:]


_META = {"s": BaseSRegressor, "t": BaseTRegressor, "x": BaseXRegressor, "r": BaseRRegressor}
PEERS: dict[str, Peer] = {
    **{f"causalml_{name}": partial(_causalml, cls, DEFAULT) for name, cls in _META.items()},
    **{f"causalml_{name}_tuned": partial(_causalml, cls, TUNED) for name, cls in _META.items()},
    "econml_forest": partial(_econml, CausalForestDML),
    "econml_linear": partial(_econml, LinearDML),
    "econml_policy_tree": _policy_tree,
    "bcf": _bcf,
    "grf": _grf,
    "lightgbm": _lightgbm,
}


def main(job: Path) -> None:
    """Replace the job with its answer."""
    peers, scenario, target = pickle.loads(job.read_bytes())
    history = scenario.history
    y = history["outcome"] if target == "outcome" else history["revenue"] - history["cost"]
    x, new = _encode(history[scenario.features], scenario.clients)
    rows = x, history["arm"].to_numpy(), y.to_numpy(float), new
    job.write_bytes(pickle.dumps({peer: PEERS[peer](*rows) for peer in peers}))


def _encode(history: pd.DataFrame, clients: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    one_hot = OneHotEncoder(drop="first", handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer(
        (one_hot, make_column_selector(dtype_exclude="number")),
        remainder=SimpleImputer(add_indicator=True),
    )
    return encoder.fit_transform(history), encoder.transform(clients)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
