"""Scores, audience and send list in an attached PostgreSQL, all replaced in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb

from dbt_uplift.attach import cause
from dbt_uplift.engine import DuckDB, Engine, fetch, log
from dbt_uplift.outputs.run import Run
from dbt_uplift.planning.project import Project
from dbt_uplift.refusal import Refusal
from dbt_uplift.sql import identifier, literal
from dbt_uplift.warehouse import Warehouse

TABLES = ["uplift_scores", "uplift_audience", "uplift_send_list"]
LONGEST_NAME = 63  # PostgreSQL cuts a longer one short


@dataclass(frozen=True)
class Destination:
    connection: duckdb.DuckDBPyConnection
    database: str
    schema: str
    mark: str  # starts each table's comment, so that a run replaces only its own warehouse's

    def try_writing(self) -> None:
        """Only PostgreSQL is told, as DuckDB would remember what is rolled back."""
        if not self._has_schema():
            self._execute(f"create schema {identifier(self.schema)}")
        comments = self._comments()
        for name in TABLES:
            if name in comments:
                self._execute(f"delete from {self._remote(name)} where false")
            else:
                self._execute(f"create table {self._remote(name)} ()")

    def write(self, queries: dict[str, str]) -> None:
        if not self._has_schema():
            self.connection.execute(f"create schema {self._local()}")
        comments = self._comments()
        for name, query in queries.items():
            self.replace(name, query, comments.get(name))
        self.connection.execute("commit")

    def replace(self, name: str, query: str, old_comment: str | None) -> None:
        """Rows are deleted: that blocks no reader, and keeps grants, indexes and views."""
        rows, table = self.connection.sql(query), f"{self._local()}.{name}"
        columns = ", ".join(map("{} {}".format, rows.columns, rows.types, strict=False))
        comment = f"{self.mark} Every run replaces the rows. Columns: {columns}"
        if old_comment == comment:
            self._execute(f"delete from {self._remote(name)}")
        else:
            if old_comment:
                self.connection.execute(f"drop table {table}")
            self.connection.execute(f"create table {table} ({columns})")
            self._execute(f"comment on table {self._remote(name)} is {literal(comment)}")
        self.connection.execute(f"insert into {table} by name {query}")

    def _has_schema(self) -> bool:
        """`if not exists` would need the right to create one."""
        return bool(
            self._fetch(f"select 1 from pg_namespace where nspname = {literal(self.schema)}")
        )

    def _comments(self) -> dict[str, str]:
        """Of the tables that an earlier run wrote."""
        comments = dict(
            self._fetch(
                "select relname::text, coalesce(obj_description(c.oid, 'pg_class'), '')"
                " from pg_class as c join pg_namespace as n on n.oid = c.relnamespace"
                f" where nspname = {literal(self.schema)}"
                f" and relname in ({', '.join(map(literal, TABLES))})"
            )
        )
        for name, comment in comments.items():
            if not comment.startswith(self.mark):
                raise Refusal(
                    f"uplift_write_to would replace {self.schema}.{name}, which this warehouse did "
                    "not write. Name another schema, or drop that table."
                )
        return comments

    def _local(self) -> str:
        return f"{identifier(self.database)}.{identifier(self.schema)}"

    def _remote(self, name: str) -> str:
        return f"{identifier(self.schema)}.{name}"

    def _fetch(self, sql: str) -> list[tuple]:
        query = f"from postgres_query({literal(self.database)}, {literal(sql)})"
        return self.connection.execute(query).fetchall()

    def _execute(self, sql: str) -> None:
        self.connection.execute(f"call postgres_execute({literal(self.database)}, {literal(sql)})")


def check_destination(engine: Engine, project: Project) -> None:
    """Refuses a run that could not write back. Its trial is rolled back."""
    if project.settings().write_to:
        with _transaction(engine, project) as destination:
            destination.try_writing()


def write_back(run: Run) -> None:
    if not run.project.settings().write_to:
        return
    nodes = run.project.nodes
    queries = {
        name: f"select {', '.join(nodes[name]['published'])} from {nodes[name]['relation']}"
        for name in TABLES
    }
    with _transaction(run.engine, run.project) as destination:
        destination.write(queries)
    log(f"Wrote {', '.join(TABLES)} to {destination.database}.{destination.schema}")


@contextmanager
def _transaction(engine: Engine, project: Project) -> Iterator[Destination]:
    given = str(project.settings().write_to)
    database, _, schema = given.partition(".")
    query = "select database_name as name from duckdb_databases() where type = 'postgres'"
    attached = [row["name"] for row in fetch(engine, query)] if isinstance(engine, DuckDB) else []
    if not (isinstance(engine, DuckDB) and database in attached and schema):
        raise Refusal(
            "uplift_write_to must be database.schema, where the database is the alias of a "
            f"PostgreSQL under attach in a DuckDB profile. It has: {', '.join(attached) or 'none'}."
        )
    # As in dbt, so that one use case does not replace another's tables.
    schema = "_".join(filter(None, [schema, project.use_case]))
    if len(schema.encode()) > LONGEST_NAME:
        raise Refusal(f'The schema "{schema}" of uplift_write_to has too long a name.')
    warehouse = Warehouse.of(engine, project)
    mark = f"Written by dbt-uplift from the schema {warehouse.schema} of {warehouse.name}."
    try:
        with engine.session.cursor() as connection:  # closing rolls back
            connection.execute("begin")
            yield Destination(connection, database, schema, mark)
    except duckdb.Error as error:
        raise Refusal(
            f"PostgreSQL's {database}.{schema} cannot be written to, and is as it was: "
            + cause(error)
        ) from None
