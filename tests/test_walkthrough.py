"""docs/campaign.md, block by block: train, freeze, simulate results, read out, retrain."""

import re

import pandas as pd
import pytest

from tests.campaigns import campaign, people, respond, true_uplift
from tests.invariants import assert_sound
from tests.project import ROOT
from tests.user_project import shell


@pytest.mark.slow
def test_the_documented_campaign(project):
    folder, clients = project.folder, people(20_000, seed=1, first_id=10_001)
    shell("dbt-uplift init . && dbt deps", folder)
    campaign(20_000).to_csv(folder / "history.csv", index=False)
    clients.to_csv(folder / "clients.csv", index=False)

    for language, block in re.findall(
        r"```(\w+)\n(.*?)```", (ROOT / "docs/campaign.md").read_text(), re.S
    ):
        if language == "yaml":
            config = folder / "dbt_project.yml"
            config.write_text(config.read_text().split("vars:")[0] + block)
        elif language == "sql":
            assert project.rows(block)
        else:
            if "uplift_results" in block:
                sent = pd.read_csv(project.output / "send_spring.csv").client_id
                results = respond(clients, clients.id.isin(sent), seed=2)
                results[["id", "bought", "revenue", "cost"]].to_csv(
                    folder / "results.csv", index=False
                )
            shell(block, folder)

    audience = project.frame("from uplift_assignments where role in ('target', 'holdout')")
    truth = true_uplift(clients)[clients.id.isin(audience.client_id.astype(int))].mean()
    readout = project.row("from uplift_readout where target = 'outcome'")
    assert readout["low"] < truth < readout["high"]
    assert readout["promised"] == pytest.approx(truth, rel=0.15)
    assert project.value("select sum(expected_cost) from uplift_assignments") <= 8000

    assert project.value("select count(*) from uplift_history") == 40_000
    assert project.value("select count(*) from uplift_models") == 2
    effect = project.row("from uplift_effects where target = 'outcome'")
    assert effect["low"] < true_uplift(clients).mean() < effect["high"]
    scores = project.scores()
    assert scores.supported.all()
    assert ((scores.uplift - true_uplift(clients)) ** 2).mean() ** 0.5 < 0.03
    assert_sound(project)
