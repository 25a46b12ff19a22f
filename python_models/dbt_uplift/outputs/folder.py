"""Which folder a warehouse's files go to, so that they replace nothing but its own earlier ones."""

import json
import os
import re
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import quote

import duckdb

from dbt_uplift.outputs.atomic import replacing
from dbt_uplift.planning.settings import Label, Settings
from dbt_uplift.refusal import Refusal
from dbt_uplift.warehouse import Warehouse

REPORT, SUMMARY, COPY, OWNER = "report.html", "summary.txt", "uplift.duckdb", ".warehouse"
LONGEST_NAME = 240  # file systems allow 255 bytes, and a draft's name is longer


def send_list_name(campaign: Label) -> str:
    return f"send_{quote(str(campaign), safe='')}.csv"


def output_folder(warehouse: Warehouse, settings: Settings, use_case: str | None) -> Path:
    """Refuses a run whose files could not be written, or whose campaign could not be kept."""
    names = [REPORT, SUMMARY, COPY]
    if settings.campaign is not None:
        names.append(send_list_name(settings.campaign))
        if len(names[-1]) > LONGEST_NAME:
            raise Refusal("uplift_campaign is too long to be part of a file's name. Shorten it.")
        if warehouse.is_in_memory:
            raise Refusal(
                "uplift_campaign is set, but the warehouse is in memory, so the holdout would be "
                "forgotten when dbt ends. Give the profile a file as its path."
            )

    usual = warehouse.home / "uplift_output" / (use_case or "")
    wanted = Path(settings.output).expanduser().absolute() if settings.output else usual
    try:
        folder = _own_folder(wanted, warehouse)
        _check_writable(folder, names)
    except OSError as error:
        raise Refusal(
            f'The output folder "{wanted}" cannot be written to: {error.strerror}. '
            "Set uplift_output to another."
        ) from error
    if (folder / COPY).exists() and not _is_copy(folder / COPY, warehouse):
        raise Refusal(
            f'The copy for BI tools would replace "{folder / COPY}", which is a warehouse or '
            "another file of yours. Set uplift_output to a folder of its own."
        )
    return folder


def claim(folder: Path, warehouse: Warehouse) -> None:
    with replacing(folder / OWNER) as draft:
        draft.write_text(json.dumps(_identity(folder, warehouse)))


def _identity(folder: Path, warehouse: Warehouse) -> dict[str, str]:
    """A file is named from the folder, so that the two can move together."""
    if warehouse.file:
        file = os.path.relpath(warehouse.file.resolve(), folder.resolve())
        return {"file": file, "schema": warehouse.schema}
    kind = "file" if warehouse.is_in_memory else "database"
    return {kind: warehouse.name, "schema": warehouse.schema}


def _own_folder(wanted: Path, warehouse: Warehouse) -> Path:
    """The wanted folder, or if another warehouse writes there, one inside it."""
    name = f"{Path(warehouse.name).stem if warehouse.file else warehouse.name}.{warehouse.schema}"
    for number in count():
        folder = wanted / f"{name}{f'.{number}' if number > 1 else ''}" if number else wanted
        if _is_free(folder, warehouse):
            break
    return folder


def _is_free(folder: Path, warehouse: Warehouse) -> bool:
    if (folder / OWNER).is_file():
        owner = json.loads((folder / OWNER).read_text())
        is_gone = "file" in owner and not (folder / owner["file"]).exists()
        return is_gone or owner == _identity(folder, warehouse)
    # Before a folder had an owner, its summary said where the scores were.
    summary = (
        (folder / SUMMARY).read_text("utf-8", "replace") if (folder / SUMMARY).is_file() else ""
    )
    written_by = re.search(r"uplift_scores in (?:.* of )?(?:.*[/\\])?(.*\.duckdb)$", summary, re.M)
    return not written_by or written_by[1] == warehouse.name


def _check_writable(folder: Path, names: list[str]) -> None:
    with TemporaryFile(dir=next(path for path in [folder, *folder.parents] if path.exists())):
        pass
    for name in names:
        if (folder / name).is_dir():
            raise IsADirectoryError(0, f"{name} in it is a folder")


def _is_copy(path: Path, warehouse: Warehouse) -> bool:
    """A copy holds described public tables, and never the fitted parameters."""
    if warehouse.file and path.samefile(warehouse.file):
        return False
    try:
        with duckdb.connect(path, read_only=True) as file:
            foreign = "not internal and (comment is null or column_name = 'parameters')"
            return not file.sql(f"from duckdb_columns() where {foreign} limit 1").fetchall()
    except duckdb.Error:  # another program holds it
        return (path.parent / OWNER).exists()
