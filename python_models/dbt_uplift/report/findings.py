"""All that the report and the summary know of a run: aggregates and bounded samples."""

from dataclasses import dataclass

from dbt_uplift.outputs.run import Run
from dbt_uplift.report import queries
from dbt_uplift.report.rows import Row, Rows, first, grouped, ordered, read, total, where

CHARTED_OFFERS = 3
LISTED_FEATURES = 6
LISTED_RESULTS = 4
WARNINGS_PER_CHECK = 3
NOTABLE_IMPORTANCE = 0.005
NOTABLE_SHARE = 0.03


@dataclass(frozen=True)
class Findings:
    run: Run
    totals: Row  # of `uplift_totals`, and the list's `guarded_cells`
    power: Rows
    policies: Rows
    effects: Rows
    leaderboard: Rows
    curves: Rows
    calibration: Rows
    budget_curve: Rows
    chart_points: Rows
    overlap: Rows
    support: Rows
    balance: Rows
    drivers: Rows
    profile: Rows
    drift: Rows
    passed_checks: Rows
    warnings: Rows
    readout: Rows
    pending: list[str]  # campaigns
    backdated: Rows
    caps: Rows
    harms: Rows
    rules: Rows
    sensitivity: Rows
    frozen: Rows
    options: Rows
    flags: set[str]  # the features that are only 0 or 1

    @classmethod
    def of(cls, run: Run, totals: Row) -> Findings:
        # The target that decides, profit, sorts first.
        leaderboard = read(run, "leaderboard", "offer", "-target", "-qini", "learner")
        chosen = first(leaderboard, is_chosen=True) or {"learner": None}
        drivers = read(run, "drivers", "-importance", "feature")
        drift = read(run, "drift", "-has_drifted", "-psi", "feature")
        checks = read(run, "checks", "check_name", "subject", "detail")
        readout = read(run, "readout", "campaign", "offer", "-target")
        power = read(run, "power", "-clients", "offer", "-target")
        profile = read(run, "audience_profile", "feature", "bin")
        is_any_unsent = 0 < len(grouped(power, "offer")) < len(run.offers)
        return cls(
            run=run,
            totals=totals,
            power=power,
            policies=read(run, "policies", "-estimate", "policy"),
            effects=read(run, "effects", "offer", "-target"),
            leaderboard=leaderboard,
            curves=read(run, "curves", "learner", "share"),
            calibration=where(read(run, "calibration", "bin"), learner=chosen["learner"]),
            budget_curve=read(run, "budget_curve", "spend"),
            chart_points=read(run, "chart_points", "x", "y"),
            overlap=read(run, "overlap", "bin"),
            support=read(run, "support", "offer", "-arm"),
            balance=read(run, "balance"),
            drivers=[row for row in drivers if (row["importance"] or 0) >= NOTABLE_IMPORTANCE],
            profile=_telling_traits(profile),
            drift=[row for row in drift if row["psi"] is not None][:LISTED_FEATURES],
            passed_checks=where(checks, status="pass"),
            warnings=where(checks, status="warn"),
            readout=where(readout, status="final"),
            backdated=queries.backdated(run) if run.pending else [],
            caps=read(run, "cap_use", "-price", "cap", "subject"),
            harms=queries.harms(run) if run.harms else [],
            pending=sorted({row["campaign"] for row in where(readout, status="pending")}),
            rules=read(run, "rules", "rule"),
            sensitivity=read(run, "sensitivity", "offer"),
            frozen=[] if run.campaign is None else queries.frozen(run, run.campaign),
            options=queries.options(run) if is_any_unsent else [],
            flags=_flags(profile),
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
    def unsent(self) -> list[str]:
        return [offer for offer in self.run.offers if not first(self.audience, offer=offer)]

    @property
    def holdouts(self) -> dict[str, int]:
        """For each offer: as drawn, once the campaign is frozen."""
        rows = self.frozen if self.run.campaign is not None else self.audience
        return {row["offer"]: row["holdout_clients"] for row in rows}

    @property
    def latest_results(self) -> Rows:
        """From the newest read-outs, each offer's profit, or else its outcome."""
        rows = [
            row
            for row in self.readout
            if row["campaign"] in self.run.terms and row["target"] in ("profit", "outcome")
        ]
        rows.sort(
            key=lambda row: (-self.run.terms[row["campaign"]].frozen_at, -row["sent_clients"])
        )
        return [each[0] for each in grouped(rows, "campaign", "offer").values()][:LISTED_RESULTS]

    @property
    def is_logged(self) -> bool:
        return bool(self.sensitivity) and all(row["is_logged"] for row in self.sensitivity)

    @property
    def eligible_clients(self) -> int:
        return self.totals["eligible_clients"]

    @property
    def has_worthwhile_clients(self) -> bool:
        return total(self.budget_curve, "clients") > 0

    @property
    def uncovered(self) -> str | None:
        """Why the history gives no figure for this list."""
        return self.policies[0]["reason"] if self.policies else None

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
        return bool(self.caps)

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

    def value_of(self, feature: str, value: str) -> str:
        return {"0": "no", "1": "yes"}.get(value, value) if feature in self.flags else value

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


def _flags(profile: Rows) -> set[str]:
    return {
        feature
        for feature, bins in grouped(profile, "feature").items()
        if {row["label"] for row in bins} - {"(missing)"} == {"0", "1"}
    }


def _telling_traits(profile: Rows) -> Rows:
    """Those that most set an offer's audience apart, one for each feature."""
    traits = [
        row | {"lead": row["audience_share"] - row["rest_share"]}
        for row in profile
        if None not in (row["audience_share"], row["rest_share"])
    ]
    notable = ordered([row for row in traits if row["lead"] >= NOTABLE_SHARE], "-lead")
    return [rows[0] for rows in grouped(notable, "offer", "feature").values()]
