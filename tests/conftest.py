import os
import shutil

import pytest

from tests.project import ROOT, Project

PUBLIC_DATA = ROOT / os.environ.get("UPLIFT_PUBLIC_DATA", "../shared/data")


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
