"""No honest campaign of the accuracy benchmark is refused."""

import pytest

from benchmarks.harness import run_scenario
from benchmarks.scenarios import KEPT_ASIDE, PROFIT_SCENARIOS, SCENARIOS
from tests.project import Project

CAMPAIGNS = SCENARIOS | KEPT_ASIDE | PROFIT_SCENARIOS
PARTS = {"acic2016": 5, "ihdp": 10}  # of the public data sets, which a seed picks among


@pytest.fixture(scope="module")
def parsed_once(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("honest"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "seed"), [(name, seed) for name in CAMPAIGNS for seed in range(PARTS.get(name, 1))]
)
def test_an_honest_campaign_passes_the_checks_of_its_history(parsed_once, name, seed):
    run_scenario(parsed_once, CAMPAIGNS[name](seed), "--select", "+uplift_encodings")
    assert not parsed_once.rows("from uplift_history_checks where status = 'fail'")
