"""Opening the user's inputs, and telling later whether one has changed."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from dbt_uplift.engine import DuckDB, Engine, fetch, log
from dbt_uplift.files import parquet_scan, prepare
from dbt_uplift.files.columns import Columns, UnreadableFile
from dbt_uplift.planning.project import Location
from dbt_uplift.planning.table import ROW_NUMBER, Query, Table
from dbt_uplift.warehouse import Warehouse


@dataclass(frozen=True)
class Inputs:
    engine: Engine
    warehouse: Warehouse
    locations: dict[str, Location]
    problems: list[str]
    files: dict[str, list[Path]] = field(default_factory=dict)  # of each input that is local

    def open(self, name: str, columns: Columns) -> Table | None:
        """None if the input is not set, or if it cannot be read, which adds to `problems`."""
        location = self.locations.get(name, {})
        source = location.get("relation")
        try:
            if path := location.get("path"):
                source = self._url(path) if "://" in path else self._file(name, path, columns)
        except UnreadableFile as problem:
            self.problems.append(f'uplift_{name}: the file "{path}" {problem}')
        return Table.of(self.engine, name, source, self.problems) if source else None

    def _url(self, url: str) -> str:
        dialect = self.engine.dialect
        if isinstance(self.engine, DuckDB):
            return f"read_parquet({dialect.literal(url)})"
        return f"parquet.{dialect.identifier(url)}"

    def _file(self, name: str, given: str, columns: Columns) -> str:
        log(f"Reading {given}")
        original, converted = Path(given).expanduser().absolute(), self._converted(name)
        path = prepare(original, columns, converted)
        if path == converted:
            (self._cache / ".gitignore").write_text("*\n")
        self.files[name] = list(dict.fromkeys([original, path]))

        if isinstance(self.engine, DuckDB):
            rows, place = parquet_scan(path), "file_row_number"
        else:
            rows, place = (
                self._url(re.sub(r"[\[\]{}*?]", r"\\\g<0>", str(path))),
                "_metadata.row_index",
            )
        if path.is_dir():
            return rows
        return f"(select *, {place} + 1 as {ROW_NUMBER} from {rows}) as numbered"

    @property
    def _cache(self) -> Path:
        """Not under `target/`: freezing reads the clients again, perhaps after `dbt clean`."""
        return self.warehouse.home / ".uplift_inputs"

    def _converted(self, name: str) -> Path:
        return self._cache / f"{self.warehouse.name}.{self.warehouse.schema}.{name}.parquet"


def fingerprint(engine: Engine, query: Query, files: list[str]) -> str:
    """Of the bytes of local files. Of any other input, of the values that the package reads."""
    if files:
        digest = hashlib.sha256()
        for path in map(Path, files):
            for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
                if file.is_file():
                    with file.open("rb") as content:
                        digest.update(str(file).encode())
                        digest.update(hashlib.file_digest(content, "sha256").digest())
        return digest.hexdigest()

    selected = ", ".join(f"{value} as {name}" for name, value in query.columns.items())
    rows = f"(select {selected} from {query.source}) as standard"
    # Models read features in single precision, and a view's sums may differ beyond that.
    values = [
        f"try_cast({name} as float)" if name[:2] == "f_" and kind.lower() == "double" else name
        for name, kind in engine.types(engine.query(f"select * from {rows}")).items()
    ]
    checksum = f"sum(cast({engine.dialect.hash.format(', '.join(values))} as decimal(38, 0)))"
    return str(
        fetch(engine, f"select count(*) as n, cast({checksum} as string) as sum from {rows}")
    )
