"""The Databricks export, run on Spark."""

import pyarrow.parquet as pq
import pytest

from tests.exports import BUILDERS, build

pytestmark = [
    pytest.mark.spark,
    pytest.mark.filterwarnings("ignore:Failed to set spark", "ignore:PySpark does not yet"),
]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    from pyspark.sql import SparkSession

    from tests.spark.server import FOR_SMALL_TABLES, spark_server

    with spark_server(tmp_path_factory.mktemp("spark"), **FOR_SMALL_TABLES) as remote:
        yield SparkSession.builder.remote(remote).getOrCreate()


@pytest.mark.parametrize("name", BUILDERS)
def test_the_sql_gives_the_scores(session, request, name):
    case = build(name, "databricks", request)
    path = case.project.folder / "given.parquet"
    pq.write_table(case.clients, path)
    session.read.parquet(str(path)).createOrReplaceTempView("clients")
    case.assert_scored(session.sql(case.sql("databricks")).toArrow().to_pandas())
