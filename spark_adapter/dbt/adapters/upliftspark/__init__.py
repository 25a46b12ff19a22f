"""dbt-spark with Python models, which it otherwise runs only on Databricks."""

import warnings
from pathlib import Path
from typing import Any

from dbt.adapters.base import AdapterPlugin, PythonJobHelper
from dbt.adapters.spark import SparkAdapter, SparkConnectionManager, SparkCredentials
from pyspark.sql import SparkSession

# dbt-spark asks for Hive before each statement, and a running server declines each time.
warnings.filterwarnings("ignore", "Failed to set spark.sql.catalogImplementation")


class UpliftSparkCredentials(SparkCredentials):
    @property
    def type(self) -> str:
        return "upliftspark"


class UpliftSparkConnectionManager(SparkConnectionManager):
    TYPE = "upliftspark"


class InSession(PythonJobHelper):
    """Runs a compiled Python model in the session that dbt's SQL uses."""

    def __init__(self, parsed_model: dict[str, Any], credentials: Any) -> None:
        self.name = parsed_model["alias"]
        self.parameters = credentials.server_side_parameters

    def submit(self, compiled_code: str) -> None:
        session = SparkSession.builder.config(map=self.parameters).getOrCreate()
        exec(compile(compiled_code.strip(), self.name, "exec"), {"spark": session})


class UpliftSparkAdapter(SparkAdapter):
    ConnectionManager = UpliftSparkConnectionManager

    @property
    def default_python_submission_method(self) -> str:
        return "session"

    @property
    def python_submission_helpers(self) -> dict[str, type[PythonJobHelper]]:
        return {"session": InSession}


Plugin = AdapterPlugin(
    # dbt-spark's adapter misses the protocol too, which mypy sees only once it is installed.
    adapter=UpliftSparkAdapter,  # type: ignore[arg-type, unused-ignore]
    credentials=UpliftSparkCredentials,
    include_path=str(Path(__file__).parents[2] / "include" / "upliftspark"),
    dependencies=["spark"],
)
