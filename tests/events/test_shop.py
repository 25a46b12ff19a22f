"""The second demo, against its simulator's truth."""

import pytest

from tests.raw_events import checks
from tests.shop import EARNED, earnings

pytestmark = pytest.mark.slow


def test_the_shop_earns_nearly_as_much_as_with_its_true_drivers(project):
    """A floor for one seed. The benchmark measures the ratio."""
    found = earnings(project)
    assert found["everybody"] < 0 < 0.9 * found["drivers"] < found["events"]


def test_the_shop_builds_and_its_headline_holds_the_truth(project):
    project.dbt("compile", demo="shop")
    project.dbt("build", "--warn-error", demo="shop", demo_clients=6000, baselines=[])
    policy = project.row("from uplift_policies where policy = 'model'")
    assert 0 < policy["low"] < project.value(EARNED) / 6000 < policy["high"]
    assert not checks(project)
    columns = set(project.frame("from uplift_event_features limit 0"))
    assert set(project.frame("from uplift_drivers").feature) <= columns
