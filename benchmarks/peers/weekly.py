"""The weekly job on causalml's X-learner, on all cores.

python -m benchmarks.peers.weekly FOLDER CLIENTS [HISTORY]
Without a history, the model stored in the folder scores.
"""

import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from causalml.inference.meta import BaseXRegressor
from lightgbm import LGBMRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

NOT_FEATURES = ["client_id", "arm", "outcome", "revenue", "cost"]


def train(path: str) -> dict[str, Any]:
    history = pd.read_parquet(path)
    encoded = pd.get_dummies(history.drop(columns=NOT_FEATURES))
    x, arm = encoded.to_numpy(np.float32), history.arm.to_numpy()
    outcome, profit = history.outcome.to_numpy(), (history.revenue - history.cost).to_numpy()
    fit = np.random.default_rng(12345).random(len(x)) < 0.75

    logistic = make_pipeline(StandardScaler(), LogisticRegression()).fit(x[fit], arm[fit])
    e = logistic.predict_proba(x)[:, 1].clip(0.01, 0.99)
    weight = np.where(arm == 1, 1 / e, -1 / (1 - e))
    model = {"columns": encoded.columns, "propensity": logistic}
    for name, y in {"uplift": outcome, "profit_uplift": profit}.items():
        model[name] = BaseXRegressor(LGBMRegressor(verbose=-1))
        model[name].fit(X=x[fit], treatment=arm[fit], y=y[fit], p=e[fit])
        order = np.argsort(-model[name].predict(x[~fit], p=e[~fit])[:, 0])
        gains = (y * weight)[~fit][order].cumsum() / len(order)
        print(f"Held-out Qini of {name}: {gains.mean() - gains[-1] / 2:.4f}")
    converted = fit & (outcome == 1)
    model["ipc"] = LGBMRegressor(verbose=-1).fit(x[converted], (profit * weight)[converted])
    return model


def score(model: dict[str, Any], clients: pd.DataFrame) -> pa.Table:
    encoded = pd.get_dummies(clients).reindex(columns=model["columns"], fill_value=0)
    x = encoded.to_numpy(np.float32)
    e = model["propensity"].predict_proba(x)[:, 1].clip(0.01, 0.99)
    scores = {name: model[name].predict(x, p=e)[:, 0] for name in ("uplift", "profit_uplift")}
    return pa.table({"client_id": clients.client_id, **scores, "ipc": model["ipc"].predict(x)})


def main(folder: str, clients: str, history: str | None = None) -> None:
    stored = Path(folder) / "peer.pickle"
    if history:
        stored.write_bytes(pickle.dumps(train(history)))
    model = pickle.loads(stored.read_bytes())
    batches = pq.ParquetFile(clients).iter_batches(500_000)
    tables = (score(model, batch.to_pandas()) for batch in batches)
    first = next(tables)
    with pq.ParquetWriter(Path(folder) / "peer_scores.parquet", first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


if __name__ == "__main__":
    main(*sys.argv[1:])
