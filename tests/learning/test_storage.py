import json
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.simulators import large_category
from dbt_uplift.learning.fitted import Model, PropensityFit, Training
from dbt_uplift.learning.propensity import fit_propensity
from dbt_uplift.learning.storage import dumps, features_read, loads
from tests.learning.campaigns import fit_scenario, rows_of


@pytest.fixture(scope="module")
def fitted():
    return fit_scenario(large_category(0), learner="x", baselines=["s"])


def test_a_training_reads_back_exactly(fitted):
    campaign, training, clients = fitted
    text = dumps(training)
    loaded = loads(text, Training)
    assert dumps(loaded) == text
    assert np.array_equal(loaded.model.score(clients).uplift, training.model.score(clients).uplift)
    assert np.array_equal(
        loaded.heldout(clients)["s"].uplift, training.heldout(clients)["s"].uplift
    )
    rows = rows_of(campaign)
    assert np.array_equal(loaded.nuisance(*rows)[0], training.nuisance(*rows)[0])


def test_a_propensity_fit_reads_back_exactly(fitted):
    campaign = fitted[0]
    loaded = loads(dumps(fit_propensity(campaign)), PropensityFit)
    assert np.array_equal(loaded.cross_fitted(*rows_of(campaign)), campaign.propensity)


def test_another_format_or_type_is_refused(fitted):
    text = dumps(fitted[1].model)
    with pytest.raises(ValueError, match="format 2"):
        loads(json.dumps(json.loads(text) | {"format": 2}), Model)
    with pytest.raises(ValueError, match="Expected a stored Training"):
        loads(text, Training)


def test_scoring_a_stored_model_imports_only_numpy(fitted):
    script = """
import sys, numpy
from dbt_uplift.learning import fitted, storage
storage.loads(sys.stdin.read(), fitted.Model).score(numpy.zeros((3, 7), "float32"))
print(sorted({"lightgbm", "pandas", "scipy", "sklearn"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command, input=dumps(fitted[1].model), text=True) == "[]\n"


def test_a_model_needs_only_the_features_that_it_reads():
    scenario = large_category(0)
    for frame in (scenario.history, scenario.clients):
        frame.insert(0, "constant", 1.0)
    _, training, clients = fit_scenario(scenario, baselines=[])
    text = dumps(training.model)
    read = features_read(text)
    assert read[0] > 0
    narrow = loads(text, Model, read).score(clients[:, read])
    assert np.array_equal(narrow.uplift, training.model.score(clients).uplift)
