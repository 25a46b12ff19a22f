"""All that the report and the summary know of a run: aggregates and bounded samples."""

from dataclasses import dataclass

from dbt_uplift.outputs.run import Run
from dbt_uplift.report.rows import Row, Rows, first, grouped, read, total, where

CHARTED_OFFERS = 3
LISTED_FEATURES = 6
WARNINGS_PER_CHECK = 3
HISTOGRAM_BINS = 40
POINTS_PER_OFFER = 400


@dataclass(frozen=True)
class Findings:
    run: Run
    model: Row
    sample: Row  # counts of the sampled scores: all, eligible, and also supported
    power: Rows
    policies: Rows
    effects: Rows
    leaderboard: Rows
    curves: Rows
    calibration: Rows
    budget_curve: Rows
    histograms: dict[str, Rows]  # by column of uplift_scores
    truth_points: Rows
    overlap: Rows
    support: Rows
    balance: Rows
    drivers: Rows
    profile: Rows
    drift: Rows
    passed_checks: Rows
    warnings: Rows
    frozen_roles: Rows
    readout: Rows

    @classmethod
    def of(cls, run: Run) -> "Findings":
        # The target that decides, profit, sorts first.
        by_offer = "order by offer, target desc"
        leaderboard = read(run, "leaderboard", rest=f"{by_offer}, qini desc nulls last, learner")
        has_truth = any(row["true_rmse"] is not None for row in leaderboard)
        scores = ["uplift", "profit_uplift", "ipc"] if "profit" in run.targets else ["uplift"]
        return cls(
            run=run,
            model=read(run, "active_model", "model_id, trained_at, learner")[0],
            sample=read(
                run,
                "sample_scores",
                "count(*) as scores, count_if(eligible) as eligible,"
                " count_if(eligible and supported) as supported",
            )[0],
            power=read(run, "power", rest="order by clients desc, offer, target desc"),
            policies=read(run, "policies", rest="order by estimate desc nulls last, policy"),
            effects=read(run, "effects", rest=by_offer),
            leaderboard=leaderboard,
            curves=read(
                run,
                "curves",
                "offer, target, learner, share, gain, low, high, true_share",
                "order by learner, share",
            ),
            calibration=read(run, "calibration", rest=f"where {_is_chosen(run)} order by bin"),
            budget_curve=read(run, "budget_curve", rest="order by spend"),
            histograms={score: _histogram(run, score) for score in scores},
            truth_points=_truth_points(run) if has_truth else [],
            overlap=read(run, "overlap", rest="order by bin"),
            support=read(run, "support", rest="order by offer, arm desc"),
            balance=read(
                run,
                "balance",
                "offer, max(abs(difference_before)) as widest_before,"
                " max(abs(difference_after)) as widest_after",
                "group by offer",
            ),
            drivers=read(
                run, "drivers", rest="where importance >= 0.005 order by importance desc, feature"
            ),
            profile=_profile(run),
            drift=read(
                run,
                "drift",
                rest="where psi is not null"
                f" order by has_drifted desc, psi desc, feature limit {LISTED_FEATURES}",
            ),
            passed_checks=read(
                run,
                "checks",
                "check_name, count(*) as subjects, min(detail) as detail",
                "where status = 'pass' group by check_name order by check_name",
            ),
            warnings=read(
                run, "checks", rest="where status <> 'pass' order by check_name, subject, detail"
            ),
            frozen_roles=_frozen_roles(run),
            readout=read(run, "readout", rest="order by campaign, offer, target desc"),
        )

    @property
    def target(self) -> str:
        """The target that decides the audience."""
        return self.run.targets[-1]

    @property
    def audience(self) -> Rows:
        """One row for each offer that is sent, the largest first."""
        return where(self.power, target=self.target)

    @property
    def eligible_clients(self) -> int | None:
        return self.policies[0]["eligible_clients"] if self.policies else None

    @property
    def promised(self) -> float:
        return sum(row["clients"] * (row["promised"] or 0) for row in self.audience)

    @property
    def earned(self) -> Row | None:
        """The audience's held-out gain. None if the same rule chose no held-out client."""
        is_untried = first(self.policies, policy="model", share_sent=0)
        return None if is_untried else self.policy_total("model")

    @property
    def is_capped(self) -> bool:
        return self.run.budget is not None or self.run.max_clients is not None

    @property
    def charted_offers(self) -> list[str]:
        by_size = [row["offer"] for row in self.audience] + self.run.offers
        return list(dict.fromkeys(by_size))[:CHARTED_OFFERS]

    @property
    def listed_warnings(self) -> list[str]:
        """A few of each kind, so that a thousand features cannot bury the rest."""
        lines = []
        for check, rows in grouped(self.warnings, "check_name").items():
            lines += [row["detail"] or check for row in rows[:WARNINGS_PER_CHECK]]
            if unlisted := len(rows[WARNINGS_PER_CHECK:]):
                lines[-1] += f" ({unlisted:,} more like this in uplift_checks.)"
        return lines

    def share_chosen(self, offer: str) -> float | None:
        if not self.eligible_clients:
            return None
        return total(where(self.audience, offer=offer), "clients") / self.eligible_clients

    def policy_total(self, policy: str, column: str = "estimate") -> Row | None:
        """A held-out figure and its interval, scaled to all eligible clients."""
        row = first(self.policies, policy=policy)
        prefix = "" if column == "estimate" else f"{column}_"
        names = {"estimate": column, "low": f"{prefix}low", "high": f"{prefix}high"}
        if not row or not self.eligible_clients or any(row[n] is None for n in names.values()):
            return None
        return {key: row[name] * self.eligible_clients for key, name in names.items()}


def _is_chosen(run: Run) -> str:
    return f"learner in ({run.select('uplift_leaderboard', 'learner', 'where is_chosen')})"


def _histogram(run: Run, score: str) -> Rows:
    """Bins that meet at zero and that all offers share. The outer ones take in the tails."""
    (ends,) = read(
        run,
        "sample_scores",
        f"percentile_cont(0.005) within group (order by {score}) as low,"
        f" percentile_cont(0.995) within group (order by {score}) as high",
    )
    if None in ends.values():
        return []
    low, high = min(ends["low"], 0), max(ends["high"], 0)
    width = (high - low) / HISTOGRAM_BINS or 0.001
    place = f"floor(least(greatest({score}, {low:.17e}), {high:.17e}) / {width:.17e})"
    bins = read(
        run,
        "sample_scores",
        f"offer, {place} as bin, count(*) as clients, count_if({score} > 0) as positive",
        f"where {score} is not null group by 1, 2 order by 1, 2",
    )
    return [row | {"from": row["bin"] * width, "to": (row["bin"] + 1) * width} for row in bins]


def _truth_points(run: Run) -> Rows:
    return read(
        run,
        "ranked",
        "offer, score, truth",
        f"where target = 'outcome' and truth is not null and {_is_chosen(run)}"
        " group by offer, score, truth order by hash(score, truth), offer, score, truth"
        f" limit {POINTS_PER_OFFER * len(run.offers)}",
    )


def _profile(run: Run) -> Rows:
    """The traits that most set the audience apart, one for each feature."""
    traits = read(
        run,
        "audience_profile",
        rest="where audience_share - rest_share >= 0.03"
        " order by audience_share - rest_share desc, feature, bin limit 200",
    )
    return [rows[0] for rows in grouped(traits, "feature").values()][:LISTED_FEATURES]


def _frozen_roles(run: Run) -> Rows:
    if run.campaign is None:
        return []
    roles = read(run, "assignments", "campaign, role, count(*) as clients", "group by 1, 2")
    return where(roles, campaign=run.campaign)
