import json

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from dbt_uplift import __version__
from dbt_uplift.planning.settings import FORMS
from tests.invariants import assert_sound, warnings
from tests.project import ROOT


def test_the_demo_is_the_campaign_it_claims_to_be(demo):
    history = demo.frame("from uplift_demo_history")
    assert len(history) == 20_000
    assert (history.offer == "voucher").mean() == pytest.approx(0.19, abs=0.01)
    assert history.true_uplift.mean() == pytest.approx(0.127, abs=0.003)


def test_adjustment_removes_the_bias_of_targeting(demo):
    effect = demo.row("from uplift_effects where target = 'outcome'")
    assert effect["low"] < 0.127 < effect["high"] < effect["naive"]


def test_new_clients_get_scores_near_the_truth(demo):
    scores = demo.frame("from uplift_scores join uplift_demo_clients using (client_id)")
    assert len(scores) == 20_000
    assert np.sqrt(np.mean((scores.uplift - scores.true_uplift) ** 2)) < 0.04
    assert scores.decile.value_counts().between(1990, 2010).all()
    assert scores.groupby("decile").profit_uplift.mean().is_monotonic_decreasing
    assert scores.supported.all()


def test_the_drivers_name_what_moves_the_effect(demo):
    drivers = demo.rows("from uplift_drivers where target = 'outcome' order by importance desc")
    assert (drivers[0]["feature"], drivers[0]["highest_for"]) == ("channel", "paid_search")
    assert (drivers[1]["feature"], drivers[1]["direction"]) == ("price_sort_used", "rises")
    profile = demo.row("from uplift_audience_profile where label = 'paid_search'")
    assert profile["audience_share"] > profile["rest_share"]


def test_weighting_balances_the_arms(demo):
    balance = demo.frame("from uplift_balance")
    assert balance.difference_before.abs().max() > 0.5
    assert balance.difference_after.abs().max() < 0.1
    assert demo.value("select sum(row_count) from uplift_overlap") == 20_000


def test_the_demo_is_sound_and_raises_no_warning(demo):
    assert_sound(demo)
    assert not warnings(demo)
    weights = demo.frame("from uplift_blend").groupby("target").weight.sum()
    assert weights.to_dict() == pytest.approx({"outcome": 1, "profit": 1})


def test_a_strict_rebuild_passes_its_tests_and_changes_nothing(demo, demo_copy):
    printed = demo_copy.dbt("build", "--warn-error", "--full-refresh")
    assert "deprecat" not in printed.lower()
    assert_frame_equal(demo_copy.scores(), demo.scores(), check_exact=True)
    assert demo_copy.rows("from uplift_models") == demo.rows("from uplift_models")


def test_every_public_column_is_documented(demo_copy):
    demo_copy.dbt("docs", "generate", "--write-json")
    manifest = json.loads((demo_copy.folder / "target/manifest.json").read_text())
    manual = (ROOT / "docs/tables.md").read_text()
    public = [node for node in manifest["nodes"].values() if node.get("access") == "public"]
    assert len(public) > 15 and manifest["exposures"]
    for node in public:
        described = {name for name, column in node["columns"].items() if column["description"]}
        assert set(demo_copy.frame(f"from {node['name']} limit 0").columns) == described
        assert f"`{node['name']}`" in manual


def test_every_setting_is_documented():
    manual = (ROOT / "docs/settings.md").read_text()
    assert [name for name in FORMS if f"`uplift_{name}`" not in manual] == []


def test_the_package_and_the_library_share_a_version(demo):
    assert f'version: "{__version__}"' in (ROOT / "dbt_project.yml").read_text()
    assert demo.value("select package_version from uplift_models") == __version__
