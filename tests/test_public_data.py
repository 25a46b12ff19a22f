"""Published results on public data sets."""

import pytest

from tests.invariants import assert_sound, warnings

HILLSTROM = {
    "treatment": "segment",
    "control": "No E-Mail",
    "outcome": "conversion",
    "features": "all",
}

pytestmark = pytest.mark.slow


def test_the_voucher_case_study(project, public_data):
    project.run(
        history=public_data / "voucher.parquet",
        id="client_id",
        treatment="T",
        outcome="Y",
        features="all",
        split="split",
        true_effect="true_uplift",
    )
    board = project.frame("from uplift_leaderboard").set_index("learner")
    assert (board.heldout_rows == 5000).all()
    assert board.true_rmse["t"] <= 0.0797
    assert board.true_rmse["x"] <= 0.0671
    assert board.true_rmse["auto"] <= 0.0335
    assert board.true_auuc["auto"] >= 0.765
    effect = project.row("from uplift_effects")
    assert effect["naive"] == pytest.approx(0.182, abs=0.001)
    assert effect["low"] < 0.127 < effect["high"]


def test_the_ipc_tutorial_loses_money_on_everyone(project, public_data):
    project.run(
        history=public_data / "ipc_tutorial.parquet",
        id="client_id",
        treatment="T",
        outcome="C",
        features="all",
        revenue="revenue",
        cost="cost",
        propensity=0.5,
    )
    targets = project.frame("from uplift_ipc_targets").z
    assert (len(targets), targets.mean()) == (3977, pytest.approx(-9.7954, abs=1e-4))
    assert project.scores().ipc.between(-11.5, -8.5).mean() > 0.95
    audience = project.frame("from uplift_audience")
    assert audience.empty and "expected_profit" in audience
    assert project.value("select high from uplift_policies where policy = 'everybody'") < 0
    assert_sound(project)


def test_hillstrom_agrees_with_the_published_rates(project, public_data):
    project.run(history=public_data / "hillstrom.csv", exclude=["visit", "spend"], **HILLSTROM)
    assert len(project.scores()) == 128_000
    effects = project.frame("from uplift_effects").set_index("offer")
    for offer, rate in {"Mens E-Mail": 0.01253, "Womens E-Mail": 0.00884}.items():
        assert effects.naive[offer] == pytest.approx(rate - 0.00573, abs=1e-5)
        assert effects.estimate[offer] == pytest.approx(rate - 0.00573, abs=3e-4)
    drivers = project.frame("from uplift_drivers where feature = 'mens'").set_index("offer")
    assert drivers.direction["Womens E-Mail"] != "rises"
    assert_sound(project)


@pytest.mark.parametrize(
    ("outcome", "leaks"), [("conversion", ["visit", "spend"]), ("spend", ["visit", "conversion"])]
)
def test_hillstrom_s_other_outcomes_are_refused_as_features(project, public_data, outcome, leaks):
    message = project.refusal(
        history=public_data / "hillstrom.csv", **HILLSTROM | {"outcome": outcome}
    )
    assert "uplift_allow" in message
    assert message.count("The feature") == 2
    assert all(f'"{leak}"' in message for leak in leaks)


def test_lalonde_flags_the_survey_controls(project, public_data):
    project.run(
        history=public_data / "lalonde.parquet", treatment="treat", outcome="re78", features="all"
    )
    effect = project.row("from uplift_effects")
    assert effect["naive"] == pytest.approx(-8498, abs=1)
    assert -8498 < effect["treated_low"] < 1794 < effect["treated_high"]
    assert effect["supported_share"] < 0.5
    assert "support" in warnings(project)
    assert project.scores().segment.isna().all()
    assert not project.rows(
        "from uplift_audience join uplift_scores using (client_id) where not supported"
    )
    assert_sound(project)


def test_insurance_finds_the_helped_and_the_harmed(project, public_data):
    path = public_data / "insurance.parquet"
    project.run(
        history=path,
        id="UNIQUE_ID",
        treatment="TREATMENT",
        outcome="PURCHASE",
        features="all",
        split="split",
    )
    assert project.value("select beats_random from uplift_leaderboard where is_chosen")
    scores = project.frame(f"from uplift_scores join '{path}' on client_id = UNIQUE_ID")
    assert scores.uplift[scores.N_OPEN_REV_ACTS.between(4, 7)].mean() > 0.05
    assert scores.uplift[scores.N_OPEN_REV_ACTS >= 8].mean() < -0.05
    assert {"persuadable", "sleeping dog"} <= set(scores.segment)
