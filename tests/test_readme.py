"""The README's first screen, in a copy of the project."""

import re

import pytest

from tests.project import ROOT
from tests.user_project import shell


@pytest.mark.slow
def test_the_second_block_and_the_queries_run_after_the_demo(demo_copy):
    parts = "dbt_project.yml profiles.yml .dbtignore macros models python_models tests"
    shell(f"cp -r {parts} {demo_copy.folder}", ROOT)
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    _, own_campaign, queries, *_ = blocks

    shell(own_campaign.removeprefix(". .venv/bin/activate\n"), demo_copy.folder)
    assert demo_copy.value("select count(*) from uplift_models") == 2
    assert all(demo_copy.rows(query) for query in queries.split(";") if query.strip())
