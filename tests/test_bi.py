import subprocess
import sys

import duckdb
import pandas as pd
import pytest
import sqlalchemy

pytestmark = pytest.mark.slow

HOLD_OPEN = """
import sys, duckdb
held = duckdb.connect(sys.argv[1], read_only=True)
count = "select count(*) from uplift_audience"
print(duckdb.__version__, held.sql(count).fetchall()[0][0], flush=True)
input()
print(held.sql(count).fetchall()[0][0])
held.close()
fresh = duckdb.connect(sys.argv[1], read_only=True)
for (table,) in fresh.sql("show tables").fetchall():
    fresh.table(table).fetchall()
print(fresh.sql(count).fetchall()[0][0])
"""


def test_sqlalchemy_reads_the_published_file_as_superset_does(demo):
    engine = sqlalchemy.create_engine(
        f"duckdb:///{demo.output}/uplift.duckdb?access_mode=READ_ONLY"
    )
    with engine.connect() as connection:
        assert "uplift_scores" in sqlalchemy.inspect(connection).get_table_names()
        count = connection.exec_driver_sql("select count(*) from uplift_scores").scalar()
        comments = connection.exec_driver_sql(
            "select comment from duckdb_columns() where not internal"
        )
        assert count == 20_000
        assert all(comments.scalars().all())
    engine.dispose()


@pytest.mark.parametrize("last_segment", ["it's one value", "another", None])
def test_the_copy_equals_the_warehouse_when_text_barely_varies(demo_copy, last_segment):
    with duckdb.connect(demo_copy.warehouse) as warehouse:
        warehouse.execute(
            "update uplift_scores set segment = if(rowid = 19999, ?, 'it''s one value')",
            [last_segment],
        )
    demo_copy.dbt("run", "--select", "tag:uplift_targeting", parquet=True)

    expected = demo_copy.scores()
    with duckdb.connect(demo_copy.output / "uplift.duckdb", read_only=True) as copy:
        for source in ("uplift_scores", f"'{demo_copy.output}/parquet/uplift_scores.parquet'"):
            published = copy.sql(f"from {source} order by client_id").df()
            pd.testing.assert_frame_equal(published, expected)
    assert expected.segment.nunique(dropna=False) == len({"it's one value", last_segment})


def test_targeting_alone_reuses_the_copy_of_the_scores_only_while_it_is_right(demo_copy):
    path = demo_copy.output / "uplift.duckdb"

    def copies_scores(**settings):
        printed = demo_copy.retarget(**settings)
        with duckdb.connect(path, read_only=True) as copy:
            for table in ("uplift_scores", "uplift_audience"):
                sql = f"from {table} order by client_id"
                pd.testing.assert_frame_equal(copy.sql(sql).df(), demo_copy.frame(sql))
        return "Copying uplift_scores" in printed

    assert copies_scores()
    assert not copies_scores(max_clients=100)
    with duckdb.connect(demo_copy.warehouse) as warehouse:
        warehouse.execute("delete from uplift_scores where rowid < 10")
    assert copies_scores()
    path.write_bytes(path.read_bytes()[:5000])
    assert copies_scores()


def test_parquet_is_an_option_and_never_goes_stale(demo_copy):
    demo_copy.retarget(parquet=True, max_clients=100)
    assert len(pd.read_parquet(demo_copy.output / "parquet/uplift_audience.parquet")) == 100
    demo_copy.retarget()
    assert not list(demo_copy.output.glob("parquet/*"))


def test_an_older_client_may_hold_the_file_during_a_run(demo_copy):
    old = demo_copy.folder / "old"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--target", old, "duckdb==1.4.*"], check=True
    )
    demo_copy.retarget(max_clients=100, campaign="spring")

    command = [sys.executable, "-c", HOLD_OPEN, demo_copy.output / "uplift.duckdb"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=old, **pipes) as client:
        version, before = client.stdout.readline().split()
        demo_copy.run(max_clients=200)
        during, after = client.communicate("\n")[0].split()
    assert version.startswith("1.4.")
    assert (before, during, after) == ("100", "100", "200")
