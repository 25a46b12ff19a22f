"""What must hold after any successful run."""

import duckdb


def assert_sound(project):
    """No public table holds NaN or infinity, and all that name a model name the same one."""
    with duckdb.connect(project.output / "uplift.duckdb", read_only=True) as published:
        columns = published.sql(
            "select table_name, column_name, data_type from duckdb_columns() where not internal"
        )
        model_ids = set()
        for table, column, data_type in columns.fetchall():
            if data_type in ("DOUBLE", "FLOAT"):
                broken = published.sql(f"from {table} where not isfinite({column})").fetchall()
                assert not broken, (table, column)
            if column == "model_id" and table not in KEPT_FOREVER:
                model_ids |= set(published.sql(f"select distinct model_id from {table}").fetchall())
    assert len(model_ids) == 1


KEPT_FOREVER = ("uplift_models", "uplift_assignments", "uplift_readout")


def warnings(project):
    return {row["check_name"] for row in project.rows("from uplift_checks where status = 'warn'")}
