"""The median seconds that causalml's `predict` takes for one client whose features are ready.

python -m benchmarks.peers.one_client HISTORY
"""

import sys
import timeit

import numpy as np
import pandas as pd

from benchmarks.peers.weekly import NOT_FEATURES, train


def main(history: str) -> None:
    model = train(history)
    encoded = pd.get_dummies(pd.read_parquet(history).drop(columns=NOT_FEATURES))
    x = encoded.to_numpy(np.float32)[:1]
    e = model["propensity"].predict_proba(x)[:, 1]

    def median(*names: str) -> float:
        times = timeit.repeat(
            lambda: [model[n].predict(x, p=e) for n in names], number=1, repeat=300
        )
        return float(np.median(times))

    print(median("uplift"), median("uplift", "profit_uplift"))


if __name__ == "__main__":
    main(*sys.argv[1:])
