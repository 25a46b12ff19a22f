"""This checkout as a dbt project on a scratch warehouse, for tests and benchmarks."""

import json
import os
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import duckdb
from dbt.adapters.duckdb import DuckDBConnectionManager
from dbt.cli.main import dbtRunner
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.tests import enable_test_caching

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent

# Runs in this process share what dbt makes of a file's text, and write no log or manifest.
QUICK = {"DBT_LOG_LEVEL_FILE": "none", "DBT_WRITE_JSON": "false"}
COMPILED = {}


def compile_once(environment, source, *arguments, compile=MacroFuzzEnvironment.compile):
    key = type(environment), source, *arguments
    if key not in COMPILED:
        COMPILED[key] = compile(environment, source, *arguments)
    return COMPILED[key]


enable_test_caching()
MacroFuzzEnvironment.compile = compile_once


class RunFailed(Exception):
    pass


class Project:
    """Settings are named without their `uplift_` prefix."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.warehouse = self.folder / "uplift.duckdb"
        self.output = self.folder / "uplift_output"
        self.environment = {
            "UPLIFT_WAREHOUSE": str(self.warehouse),
            "DBT_PROJECT_DIR": str(ROOT),
            "DBT_PROFILES_DIR": str(ROOT),
            "DBT_TARGET_PATH": str(self.folder / "target"),
            "DBT_LOG_PATH": str(self.folder / "logs"),
            "DBT_USE_COLORS": "false",
        }

    def dbt(self, *arguments, **settings):
        """Runs in this process, which saves dbt's start, and returns what it printed."""
        with (
            patch.dict(os.environ, QUICK | self.environment),
            redirect_stdout(StringIO()) as printed,
        ):
            result = dbtRunner().invoke([*arguments, "--vars", as_vars(settings)])
        DuckDBConnectionManager.close_all_connections()
        if not result.success:
            raise RunFailed(printed.getvalue() + str(result.exception or ""))
        return printed.getvalue()

    def run(self, **settings):
        return self.dbt("run", **settings)

    def retarget(self, **settings):
        return self.dbt("run", "--select", "tag:uplift_targeting", **settings)

    def refusal(self, *arguments, **settings):
        """The message of a run that must be refused, and without a stack trace."""
        try:
            self.dbt("run", *arguments, **settings)
        except RunFailed as failure:
            printed = str(failure)
        else:
            raise AssertionError("The run was not refused.")
        assert "dbt-uplift refused" in printed, printed
        assert "Traceback" not in printed and "> in macro" not in printed, printed
        return printed.split("dbt-uplift refused")[-1]

    def process(self, *arguments, **settings):
        """The keyword arguments of `subprocess` that run dbt as users do."""
        command = [BIN / "dbt", *arguments, "--vars", as_vars(settings)]
        return {"args": command, "env": os.environ | self.environment}

    def frame(self, sql):
        with duckdb.connect(self.warehouse, read_only=True) as connection:
            return connection.sql(sql).df()

    def rows(self, sql):
        with duckdb.connect(self.warehouse, read_only=True) as connection:
            return connection.sql(sql).to_arrow_table().to_pylist()

    def row(self, sql):
        (row,) = self.rows(sql)
        return row

    def value(self, sql):
        (value,) = self.row(sql).values()
        return value

    def scores(self):
        return self.frame("from uplift_scores order by client_id, offer")

    def summary(self):
        return " ".join((self.output / "summary.txt").read_text().split())

    def save(self, frame, name="history.parquet"):
        frame.to_parquet(self.folder / name, index=False)
        return str(self.folder / name)


def as_vars(settings):
    named = {f"uplift_{name}": value for name, value in settings.items()}
    return json.dumps(named, default=str, ensure_ascii=False)
