"""The SQL statistics against NumPy, the bootstrap, and campaigns whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests import reference
from tests.campaigns import MONEY, SETTINGS, campaign, people, respond, true_uplift
from tests.invariants import assert_sound, warnings
from tests.project import Project
from tests.reference import AUUC, QINI, error_of

SEND_COST = 0.25
FOLDS = 1.25  # the allowance for outer folds, which a bootstrap of their rows cannot see


def likely_buyers(frame):
    return expit(-2 + 0.5 * frame.visits)


@pytest.fixture(scope="module")
def targeted(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("targeted"))
    history = campaign(8000, propensity=likely_buyers)
    project.history = history = history.assign(
        logged=likely_buyers(history),
        truth=true_uplift(history),
        flat=7,
        tied=history.visits // 2,
        partial=history.age.where(history.id % 3 > 0),
    )
    project.run(
        history=project.save(history),
        propensity="logged",
        true_effect="truth",
        compare=["flat", "tied", "partial"],
        send_cost=SEND_COST,
        baselines=["s", "t", "x", "r", "dr", "ipc"],
        **SETTINGS | MONEY,
    )
    return project


def heldout(project, learner, target="outcome"):
    where = f"where learner = '{learner}' and target = '{target}'"
    return project.frame(f"from uplift_ranked {where} order by row_key")


def test_doubly_robust_scores_follow_their_definition(targeted):
    predictions = targeted.frame(
        "select client_id, predictions.*, supported from uplift_predictions as predictions"
        " join uplift_history using (row_key) join uplift_propensities using (row_key)"
        " order by client_id"
    )
    history = targeted.history
    sent, e = history.arm == "coupon", history.logged
    for target, y, shift in [
        ("outcome", history.bought, 0),
        ("profit", history.revenue - history.cost, SEND_COST),
    ]:
        rows = predictions[predictions.target == target].reset_index()
        m1, m0 = rows.if_offer, rows.if_control
        g = m1 - m0 + sent * (y - m1) / e - ~sent * (y - m0) / (1 - e) - shift
        g = g[rows.supported]
        effect = targeted.row(f"from uplift_effects where target = '{target}'")
        assert effect["estimate"] == pytest.approx(g.mean())
        assert error_of(effect) == pytest.approx(g.sem())
        assert effect["naive"] == pytest.approx(y[sent].mean() - y[~sent].mean() - shift)


def test_the_intervals_hold_the_true_effects(targeted):
    effect, history = targeted.row("from uplift_effects where target = 'outcome'"), targeted.history
    assert effect["low"] < history.truth.mean() < effect["high"] < effect["naive"]
    assert (
        effect["treated_low"]
        < history.truth[history.arm == "coupon"].mean()
        < effect["treated_high"]
    )


def test_ipc_targets_are_profit_over_propensity(targeted):
    converters = targeted.history.query("bought == 1")
    weight = np.where(
        converters.arm == "coupon", 1 / converters.logged, -1 / (1 - converters.logged)
    )
    targets = targeted.frame("from uplift_ipc_targets order by client_id")
    np.testing.assert_allclose(targets.z, (converters.revenue - converters.cost) * weight)


@pytest.mark.parametrize("learner", ["auto", "tied"])
@pytest.mark.parametrize("target", ["outcome", "profit"])
def test_curves_and_qini_match_numpy_and_the_bootstrap(targeted, learner, target):
    rows = heldout(targeted, learner, target)
    columns = rows.fold.to_numpy(), rows.score.to_numpy(), rows.g.to_numpy()
    where = f"where learner = '{learner}' and target = '{target}'"

    curve = targeted.frame(f"from uplift_curves {where} order by share")
    gain = reference.over_folds(lambda *rows: reference.gain(*rows, curve.share))
    np.testing.assert_allclose(curve.gain, gain(*columns), atol=1e-12)
    points = curve.iloc[[20, 50, 80, 100]]
    errors = reference.bootstrap_error(gain, *columns)[[20, 50, 80, 100]]
    np.testing.assert_allclose(error_of(points), FOLDS * errors, rtol=0.12)

    ranking = targeted.row(f"from uplift_leaderboard {where}")
    assert ranking["auuc"] == pytest.approx(AUUC(*columns))
    assert ranking["qini"] == pytest.approx(QINI(*columns))
    error = reference.bootstrap_error(QINI, *columns)
    assert error_of(ranking, "qini_") == pytest.approx(FOLDS * error, rel=0.1)


@pytest.mark.parametrize("rival", ["x", "partial"])
def test_a_rival_is_paired_with_the_chosen_learner_on_the_rows_that_both_score(targeted, rival):
    rows = heldout(targeted, rival).merge(
        heldout(targeted, "auto")[["row_key", "score"]], on="row_key"
    )
    assert rows.score_x.notna().all()
    columns = [rows[name].to_numpy() for name in ("fold", "score_x", "score_y", "g")]

    def lead(fold, own, chosen, g):
        return QINI(fold, own, g) - QINI(fold, chosen, g)

    ranking = targeted.row(
        f"from uplift_leaderboard where learner = '{rival}' and target = 'outcome'"
    )
    assert ranking["heldout_rows"] == pytest.approx(8000 if rival == "x" else 5333, rel=0.01)
    assert ranking["over_chosen"] == pytest.approx(lead(*columns))
    error = reference.bootstrap_error(lead, *columns, draws=300)
    assert error_of(ranking, "over_chosen_") == pytest.approx(FOLDS * error, rel=0.12)


def test_errors_against_the_truth_match_numpy(targeted):
    rows = heldout(targeted, "auto")
    score, truth = rows.score.to_numpy(), rows.truth.to_numpy()
    ranking = targeted.row("from uplift_leaderboard where learner = 'auto' and target = 'outcome'")
    assert ranking["true_rmse"] == pytest.approx(np.sqrt(np.mean((score - truth) ** 2)))
    assert ranking["true_mae"] == pytest.approx(np.abs(score - truth).mean())
    assert ranking["true_auuc"] == pytest.approx(
        AUUC(rows.fold.to_numpy(), score, truth) / truth.mean()
    )
    half = targeted.frame("from uplift_curves where share = 0.5 and target = 'outcome'")
    shares = half.set_index("learner").true_share
    assert shares["oracle"] >= shares["auto"] > shares["random"] == pytest.approx(0.5)


def test_every_learner_is_ranked_and_a_constant_has_a_qini_of_zero(targeted):
    board = targeted.frame("from uplift_leaderboard where target = 'profit'").set_index("learner")
    assert set(board.index) == {"auto", "s", "t", "x", "r", "dr", "ipc", "flat", "tied", "partial"}
    assert board.qini["flat"] == 0
    assert not board.beats_random["flat"]
    assert_sound(targeted)


def test_calibration_averages_each_tenth(targeted):
    rows = heldout(targeted, "auto")
    folds = rows.groupby("fold").score
    tenth = ((folds.rank(ascending=False) - 0.5) / folds.transform("size") * 10).astype(int) + 1
    expected = rows.groupby(tenth).agg(score=("score", "mean"), g=("g", "mean"), error=("g", "sem"))
    where = "where learner = 'auto' and target = 'outcome'"
    bins = targeted.frame(f"from uplift_calibration {where} order by binned_by, bin")
    by_score = bins[bins.binned_by == "score"]
    np.testing.assert_allclose(by_score.predicted, expected.score)
    np.testing.assert_allclose(by_score.observed, expected.g)
    np.testing.assert_allclose(error_of(by_score), expected.error)
    assert bins[bins.binned_by == "truth"].true_effect.is_monotonic_decreasing


def test_policies_are_paired_means_of_the_scores(targeted):
    rows = targeted.frame("from uplift_dr_scores where target = 'profit'")
    rows = rows[rows.reachable]
    band = rows.gain.rank(method="min").sub(1).div(len(rows) - 1).mul(5).astype(int).clip(upper=4)
    rows["g"] = rows.g.fillna(0) / rows.supported.groupby(band).transform("mean")
    share = targeted.scores().supported.mean()
    earned, promised = share * rows.g * (rows.gain > 0), rows.gain.clip(0)
    policies = targeted.frame("from uplift_policies").set_index("policy")
    model = policies.loc["model"]
    error = np.sqrt((FOLDS * earned.sem()) ** 2 + promised.var(ddof=0) / 8000)
    assert (model.estimate, error_of(model)) == pytest.approx((earned.mean(), error), rel=1e-4)
    assert error_of(model, "over_everybody_") == pytest.approx(
        FOLDS * (earned - share * rows.g).sem()
    )
    assert policies.estimate["nobody"] == 0
    assert policies.share_sent["likely buyers"] == pytest.approx(model.share_sent)

    everything = targeted.row("from uplift_budget_curve order by spend desc limit 1")
    audience = targeted.frame("from uplift_audience")
    assert everything["clients"] == len(audience)
    assert everything["expected"] == pytest.approx(audience.expected_profit.sum())
    assert everything["estimate"] == pytest.approx(earned.mean() * 8000, rel=0.05)
    assert error_of(everything) == pytest.approx(FOLDS * earned.sem() * 8000, rel=0.05)


def test_a_useless_offer_sent_to_likely_buyers_shows_no_effect(project):
    frame = people(20_000, seed=3)
    is_sent = np.random.default_rng(3).random(len(frame)) < likely_buyers(frame)
    history = respond(frame, 0).assign(arm=np.where(is_sent, "coupon", "none"), likely=frame.visits)
    project.run(history=project.save(history), compare=["likely"], **SETTINGS)

    effect = project.row("from uplift_effects")
    assert effect["low"] < 0 < effect["high"] < effect["naive"]
    assert not project.value("select beats_random from uplift_leaderboard where learner = 'likely'")
    assert warnings(project) == {"beats_random"}


def test_a_client_who_recurs_counts_once(project):
    once = campaign(3000)
    history = pd.concat([once.assign(month=month) for month in ("2026-01", "2026-02", "2026-03")])
    project.run(history=project.save(history), period="month", **SETTINGS)

    assert len(project.scores()) == 3000
    assert (
        project.value("select count(distinct (client_id, is_test, bucket)) from uplift_history")
        == 3000
    )
    g = project.frame("select avg(g) as g from uplift_dr_scores group by unit_key").g
    effect = project.row("from uplift_effects")
    assert error_of(effect) == pytest.approx(g.sem())
    assert effect["design_effect"] == pytest.approx(3, rel=0.05)

    clients = heldout(project, "auto").groupby("unit_key")[["fold", "score", "g"]].mean()
    error = reference.bootstrap_error(QINI, *clients.to_numpy().T)
    ranking = project.row("from uplift_leaderboard where learner = 'auto'")
    assert error_of(ranking, "qini_") == pytest.approx(FOLDS * error, rel=0.1)


@pytest.mark.parametrize("propensity", [0.04, pytest.param(0.96, marks=pytest.mark.slow)])
def test_a_lopsided_split_is_supported_and_unbiased(project, propensity):
    history = campaign(20_000, seed=5, propensity=propensity)
    project.run(history=project.save(history), **SETTINGS)

    effect = project.row("from uplift_effects")
    assert effect["supported_share"] == 1
    assert effect["low"] < true_uplift(history).mean() < effect["high"]
    assert project.value("select stddev(propensity) from uplift_propensities") < 0.005
    assert_sound(project)
