import pytest

from tests.postgres.server import postgres_server


@pytest.fixture(scope="module")
def server():
    with postgres_server() as server:
        yield server
