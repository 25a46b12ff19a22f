"""A dbt-duckdb plugin that attaches a profile's PostgreSQL, and fails in one sentence.

Left to itself, dbt prints a stack, with the connection string and any password in it.
"""

import re
from typing import Any

import duckdb
from dbt.adapters.duckdb.credentials import DuckDBCredentials
from dbt.adapters.duckdb.plugins import BasePlugin

# libpq may quote any part of a string that it cannot read.
CONNECTION = r"(?s)(?<=Unable to connect to Postgres).*?(?=: connection to server |: could not |$)"


def cause(error: duckdb.Error) -> str:
    """On one line, and without the connection string."""
    return " ".join(re.sub(CONNECTION, "", str(error)).split())


class Plugin(BasePlugin):
    def update_connection_config(self, creds: DuckDBCredentials, config: dict[str, Any]) -> None:
        self._attachments = [each for each in creds.attach or [] if each.type == "postgres"]

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        for attachment in self._attachments:
            try:
                conn.execute(attachment.to_sql())
            except duckdb.Error as error:
                raise RuntimeError(
                    f'The PostgreSQL "{attachment.alias}" cannot be attached, so nothing was run. '
                    f"Check the server, and its path in profiles.yml. {cause(error)}"
                ) from None
