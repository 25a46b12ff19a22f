"""A run's files replace nothing but its own warehouse's earlier ones."""

import shutil

import duckdb
import pytest

from dbt_uplift.engine import DuckDB
from dbt_uplift.outputs.folder import claim, output_folder
from dbt_uplift.planning.settings import Settings
from dbt_uplift.refusal import Refusal
from dbt_uplift.warehouse import Warehouse
from tests.host import Host

pytestmark = pytest.mark.slow

TARGETING = ("--select", "tag:uplift_targeting")


def warehouse_at(file, schema="main"):
    file.parent.mkdir(exist_ok=True)
    file.touch()
    return Warehouse(file.name, schema, file)


def claimed(warehouse, **settings):
    folder = output_folder(warehouse, Settings(**settings), None)
    claim(folder, warehouse)
    return folder


def test_the_copy_for_bi_never_replaces_a_warehouse(demo, demo_copy):
    assert "would replace" in demo_copy.refusal(output=demo_copy.folder)
    assert demo_copy.rows("from uplift_models") == demo.rows("from uplift_models")

    other = warehouse_at(demo_copy.folder / "dev.duckdb")
    with pytest.raises(Refusal, match="would replace"):
        claimed(other, output=str(demo_copy.folder))


def test_a_second_warehouse_leaves_the_first_one_s_files_alone(demo_copy):
    demo_copy.retarget(campaign="spring")
    files = {path: path.read_bytes() for path in demo_copy.output.iterdir()}
    shutil.copy(demo_copy.warehouse, demo_copy.folder / "dev.duckdb")
    demo_copy.environment["UPLIFT_WAREHOUSE"] = str(demo_copy.folder / "dev.duckdb")

    printed = demo_copy.run(campaign="spring", demo_rows=3000, demo_clients=100)
    assert {path: path.read_bytes() for path in files} == files
    assert str(demo_copy.output / "dev.main/send_spring.csv") in printed


def test_each_warehouse_and_schema_keeps_a_folder_of_its_own(tmp_path):
    shared = tmp_path / "shared"
    files = [tmp_path / folder / "uplift.duckdb" for folder in "abc"]
    warehouses = [*map(warehouse_at, files), warehouse_at(files[0], "dev"), Warehouse("spark", "x")]
    folders = [claimed(each, output=str(shared)) for each in warehouses]
    assert folders[0] == shared and len(set(folders)) == len(folders)
    assert [claimed(each, output=str(shared)) for each in reversed(warehouses)] == folders[::-1]


def test_a_lone_warehouse_keeps_its_folder_when_moved_or_renamed(tmp_path):
    claimed(warehouse_at(tmp_path / "a/uplift.duckdb"))
    (tmp_path / "a").rename(tmp_path / "b")
    assert claimed(warehouse_at(tmp_path / "b/uplift.duckdb")) == tmp_path / "b/uplift_output"
    (tmp_path / "b/uplift.duckdb").unlink()
    assert claimed(warehouse_at(tmp_path / "b/crm.duckdb")) == tmp_path / "b/uplift_output"


def test_a_folder_with_no_owner_belongs_to_the_warehouse_in_its_summary(tmp_path):
    (tmp_path / "uplift_output").mkdir()
    (tmp_path / "uplift_output/summary.txt").write_text(
        "Scores  table uplift_scores in prod.duckdb\n"
    )
    assert claimed(warehouse_at(tmp_path / "dev.duckdb")).name == "dev.main"
    assert claimed(warehouse_at(tmp_path / "prod.duckdb")).name == "uplift_output"


def test_an_unusable_folder_is_refused_before_the_campaign_is_frozen(demo_copy):
    (demo_copy.folder / "file").touch()
    message = demo_copy.refusal(*TARGETING, campaign="spring", output=demo_copy.folder / "file/out")
    assert "cannot be written to" in message
    assert "too long" in demo_copy.refusal(*TARGETING, campaign="é" * 100)
    assert not demo_copy.rows("from uplift_assignments")


def test_a_campaign_is_not_frozen_into_memory(project):
    project.environment["UPLIFT_WAREHOUSE"] = ":memory:"
    assert "in memory" in project.refusal(campaign="spring", output=project.output)
    assert not project.output.exists()


def test_a_token_in_the_profile_s_path_is_neither_stored_nor_printed(tmp_path):
    """The path reaches only dbt's adapter, whatever it is made of: the package asks the engine."""
    host = Host(tmp_path)
    sources = [path for path in (tmp_path / "vendor").rglob("*.*") if path.is_file()]
    assert not [path for path in sources if "target.path" in path.read_text()]

    with duckdb.connect() as connection:
        connection.execute(
            "create macro duckdb_databases() as table"
            " select 'crm' as database_name, 'motherduck' as type, 'crm?motherduck_token=x' as path"
        )
        host.target, host.database, host.schema = "prod", "crm", "main"
        assert Warehouse.of(DuckDB(connection), host) == Warehouse("prod.crm", "main")
