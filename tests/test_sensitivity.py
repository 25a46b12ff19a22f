"""How much a hidden confounder could matter."""

import numpy as np
import pandas as pd
import pytest
from doubleml import DoubleMLData, DoubleMLIRM
from scipy.special import expit
from sklearn.dummy import DummyClassifier, DummyRegressor

from tests.project import Project

SETTINGS = {"id": "id", "treatment": "arm", "outcome": "spend", "features": ["seen", "idle"]}


def chance(seen, hidden):
    return expit(0.6 * (seen + hidden))


@pytest.fixture(scope="module")
def confounded(tmp_path_factory):
    """The offer does nothing. A hidden trait is exactly as strong as one that is seen."""
    rng, rows = np.random.default_rng(3), 20_000
    seen, hidden, idle, noise = rng.normal(size=(4, rows))
    frame = pd.DataFrame({"id": range(rows), "seen": seen, "idle": idle})
    frame["arm"] = (rng.random(rows) < chance(seen, hidden)).astype(int)
    frame["spend"] = 10 + seen + hidden + 2 * noise
    project = Project(tmp_path_factory.mktemp("confounded"))
    project.run(history=project.save(frame), **SETTINGS)
    return project


def test_it_agrees_with_doubleml_on_the_same_predictions(confounded):
    ours = confounded.row("from uplift_sensitivity")
    rows = confounded.frame("from uplift_history_scores where supported")
    data = DoubleMLData(rows[["observed", "treated", "row_weight"]], "observed", "treated")
    given = {"ml_g0": rows.if_control, "ml_g1": rows.if_offer, "ml_m": rows.propensity}
    reference = DoubleMLIRM(data, DummyRegressor(), DummyClassifier())
    reference.fit(
        external_predictions={"treated": {k: v.to_numpy()[:, None] for k, v in given.items()}}
    )
    reference.sensitivity_analysis(ours["feature_outcome_share"], ours["feature_treatment_share"])
    theirs = reference.sensitivity_params

    assert ours["robustness_value"] == pytest.approx(theirs["rv"][0], rel=1e-3)
    effect = confounded.row("from uplift_effects")
    bias = theirs["theta"]["upper"][0] - reference.coef[0]
    assert ours["high"] - effect["high"] == pytest.approx(bias, rel=1e-3)


def test_bounds_hold_the_truth_when_the_hidden_trait_is_as_strong_as_the_one_named(confounded):
    ours = confounded.row("from uplift_sensitivity")
    assert confounded.value("select low from uplift_effects") > 0.3
    assert ours["feature"] == "seen" and not ours["is_logged"]
    assert ours["low"] < 0 < ours["high"]

    seen, hidden = np.random.default_rng(0).normal(size=(2, 2000))
    given_seen = chance(seen[:, None], hidden).mean(axis=1)
    treatment_share = np.mean(1 / (given_seen * (1 - given_seen))) / 4 - 1
    assert ours["feature_treatment_share"] == pytest.approx(treatment_share, rel=0.2)
    assert ours["feature_outcome_share"] == pytest.approx(1 / 5, rel=0.25)
