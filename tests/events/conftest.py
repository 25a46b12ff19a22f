"""A small shop's first campaign, frozen once for all of these tests."""

import pytest

from tests import raw_events as raw
from tests.project import Project
from tests.raw_events import OWN, saved


@pytest.fixture(scope="session")
def frozen(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("events"))
    project.tables = raw.shop()
    sends = project.tables["history"]
    untimed = sends.assign(sent=sends.sent.where(sends.arm != "none"))
    project.settings = saved(project, project.tables | {"history": untimed}, **OWN)
    project.run(**project.settings, campaign="june", holdout=0.3, explore=0.1)
    return project
