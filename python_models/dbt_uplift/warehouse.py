"""Where the package's tables are. A profile's path may hold a token, so the engine is asked."""

from dataclasses import dataclass
from pathlib import Path

from dbt_uplift.engine import DuckDB, Engine, fetch
from dbt_uplift.planning.project import Project
from dbt_uplift.sql import literal


@dataclass(frozen=True)
class Warehouse:
    name: str  # of the file, or else of the target and database
    schema: str
    file: Path | None = None
    is_in_memory: bool = False

    @classmethod
    def of(cls, engine: Engine, project: Project) -> Warehouse:
        name = ".".join(filter(None, [project.target, project.database]))
        if not isinstance(engine, DuckDB):
            return cls(name, project.schema)
        (database,) = fetch(
            engine,
            "select type, path from duckdb_databases()"
            f" where lower(database_name) = lower({literal(project.database or '')})",
        )
        if database["type"] != "duckdb":
            return cls(name, project.schema)
        if not database["path"]:
            return cls("memory", project.schema, is_in_memory=True)
        file = Path(database["path"]).absolute()
        return cls(file.name, project.schema, file)

    @property
    def home(self) -> Path:
        """The folder beside which files go by default."""
        return self.file.parent if self.file else Path.cwd()
