"""The PostgreSQL export, run there."""

import pytest

from tests.exports import BUILDERS, build

pytestmark = pytest.mark.postgres


@pytest.mark.parametrize("name", BUILDERS)
def test_the_sql_gives_the_scores(server, request, name):
    case = build(name, "postgres", request)
    server.load("clients", case.clients)
    case.assert_scored(server.frame(case.sql("postgres")))
