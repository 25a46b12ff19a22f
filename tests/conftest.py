import shutil

import pytest

from benchmarks.scenarios import PUBLIC_DATA
from tests.project import Project

LONGEST = ("test_walkthrough", "test_interruptions", "test_host_project")


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no core waits for one at the end."""
    items.sort(key=lambda item: item.path.stem not in LONGEST)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where the public data is present, a test of it that skips has failed."""
    report = yield
    if report.skipped and "public_data" in item.fixturenames and PUBLIC_DATA.is_dir():
        report.outcome = "failed"
    return report


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo, built once. A test that changes it takes `demo_copy`."""
    project = Project(tmp_path_factory.mktemp("demo"))
    project.printed = project.run()
    return project


@pytest.fixture
def demo_copy(demo, project):
    shutil.copy(demo.warehouse, project.warehouse)
    return project


@pytest.fixture(scope="session")
def public_data():
    if not PUBLIC_DATA.is_dir():
        pytest.skip("The public data sets may not be passed on. Put them in UPLIFT_PUBLIC_DATA.")
    return PUBLIC_DATA.resolve()
