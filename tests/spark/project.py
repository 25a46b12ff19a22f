"""This checkout as a dbt project on a Spark schema."""

from pyspark.sql import SparkSession

from tests.project import Project


class SparkProject(Project):
    def __init__(self, folder, remote, schema):
        super().__init__(folder)
        self.schema = schema
        self.session = SparkSession.builder.remote(remote).getOrCreate()
        self.session.sql(f"create schema if not exists {schema}")
        self.environment |= {
            "DBT_TARGET": "spark",
            "UPLIFT_SPARK_REMOTE": remote,
            "UPLIFT_SPARK_SCHEMA": schema,
        }

    def dbt(self, *arguments, **settings):
        return super().dbt(*arguments, output=self.output, **settings)

    def table(self, name, *order):
        rows = self.session.table(f"{self.schema}.{name}").toArrow().to_pandas()
        return rows.sort_values(list(order), ignore_index=True)
