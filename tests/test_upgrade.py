"""A warehouse that the last release wrote, run on by that release's own manual."""

import re
import subprocess

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.campaigns import campaign, people, respond, true_uplift
from tests.invariants import assert_sound
from tests.project import ROOT
from tests.user_project import shell

FORMAT_1_RELEASE = "af144b8"


@pytest.mark.slow
def test_a_frozen_campaign_is_scored_budgeted_read_out_and_trained_on(project, tmp_path_factory):
    release, folder = tmp_path_factory.mktemp("release"), project.folder
    if subprocess.run(["git", "cat-file", "-e", FORMAT_1_RELEASE], cwd=ROOT).returncode:
        pytest.skip("This checkout lacks the release's commit.")
    shell(f"git archive {FORMAT_1_RELEASE} | tar -x -C {release}", ROOT)
    blocks = re.findall(r"```(\w+)\n(.*?)```", (release / "docs/campaign.md").read_text(), re.S)
    (variables,) = (block for language, block in blocks if language == "yaml")
    train, budget, rescore, freeze, read_out = (block for kind, block in blocks if kind == "sh")

    def as_released(command):
        older = f"PYTHONPATH={release}/python_models DBT_VERSION_CHECK=false"  # it was for dbt 1.11
        shell(f"export {older} TZ=Asia/Tokyo; {command}", folder)

    as_released("dbt-uplift init . && dbt deps")
    config = folder / "dbt_project.yml"
    config.write_text(config.read_text().split("vars:")[0] + variables)
    clients = people(20_000, seed=1, first_id=10_001)
    campaign(8000).to_csv(folder / "history.csv", index=False)
    clients.to_csv(folder / "clients.csv", index=False)
    as_released(train)
    as_released(freeze)
    scores, balance = project.scores(), project.frame("from uplift_balance order by all")
    frozen = project.frame(
        "select * replace (timezone('Asia/Tokyo', assigned_at) as assigned_at)"
        " from uplift_assignments order by all"
    )
    sent = pd.read_csv(project.output / "send_spring.csv")

    shell(f"dbt-uplift init {release}/new && rm -r vendor && mv {release}/new/vendor .", folder)
    shell("dbt docs generate", folder)
    assert "without --select" in shell(budget, folder, succeeds=False)
    shell(f"export TZ=Asia/Tokyo; {rescore}", folder)
    shell(freeze, folder)
    assert_frame_equal(project.scores(), scores, check_exact=True)
    assert_frame_equal(project.frame("from uplift_balance order by all"), balance)
    assert_frame_equal(pd.read_csv(project.output / "send_spring.csv"), sent)

    shell(train, folder)
    shell(budget, folder)
    truth = true_uplift(clients)
    assert (project.scores().uplift - truth).std() < 0.2 * truth.std()
    assert project.value("select sum(expected_cost) from uplift_audience") <= 8000
    respond(clients, clients.id.isin(sent.client_id)).to_csv(folder / "results.csv", index=False)
    shell(read_out, folder)
    assert len(project.rows("from uplift_readout")) == 2
    models = project.frame("from uplift_models order by trained_at")
    assert models.format_version.tolist() == [1, 2, 2]
    kept = project.frame("from uplift_assignments order by all")
    assert_frame_equal(kept.drop(columns=["sent_at", "window_days", "propensities"]), frozen)
    assert_sound(project)
