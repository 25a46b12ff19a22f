"""The rows of `uplift_scores`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from dbt_uplift.engine import Engine, Relation
from dbt_uplift.learning.data import Scores
from dbt_uplift.learning.fitted import Model
from dbt_uplift.learning.storage import features_read, loads
from dbt_uplift.planning.recipe import Recipe
from dbt_uplift.steps import arrays
from dbt_uplift.steps.diagnostics import stored_table
from dbt_uplift.steps.support import supported_arms, supported_offers

SEGMENTS = ["lost cause", "sure thing", "persuadable", "sleeping dog"]
# An uplift counts once it is this part of the control's conversion rate.
NOTABLE_UPLIFT = 0.1
# Further digits are noise, and would double the size of the table.
DECIMALS = 8


def score(
    engine: Engine,
    clients: Relation,
    client_sample: Relation,
    active_model: Relation,
    models: Relation,
    offers: Relation,
) -> Any:
    """Send cost, deciles, segments and support are added here, as SQL would write it all twice."""
    model_id = arrays.single_row(engine, active_model.select("model_id"))["model_id"]
    row = arrays.single_row(engine, models.filter(f"model_id = {engine.dialect.literal(model_id)}"))
    recipe = Recipe.loads(row["settings"])
    if recipe.is_blank:
        return engine.result(_no_scores(engine.collect(clients.select("client_id").limit(0))))
    read = features_read(row["parameters"])
    names = arrays.features_at(clients, read)
    arms = sorted(stored_table(row["diagnostics"], "uplift_arms"), key=lambda arm: arm["arm"])
    ranges = stored_table(row["diagnostics"], "ranges")
    scorer = Scorer(
        model=loads(row["parameters"], Model, read),
        model_id=model_id,
        recipe=recipe,
        send_cost=np.asarray(engine.collect(offers).sort_by("arm")["send_cost"]),
        arm_shares=np.array([arm["share"] for arm in arms]),
        ranges=[row for row in ranges if row["low"] is not None],
        keeps_chances=recipe.is_conversion and row["format_version"] > 1,
        control_rate=arms[0]["mean_outcome"],
        outcome_decimals=_decimals(arms[0]["mean_square_outcome"]),
        money_decimals=_decimals(arms[0]["mean_square_profit"]),
    ).with_deciles_of(
        engine.collect(client_sample.filter("is_for_deciles").select("client_id", *names))
    )
    rows = clients.select(
        "client_id", *arrays.matching(clients.columns, r"eligible(_\d+)?"), *names
    )
    return engine.map_batches(rows, scorer, "Scoring clients", len(scorer.recipe.offers))


def _no_scores(ids: pa.Table) -> pa.Table:
    numbers = ["uplift", "profit_uplift", "ipc", "baseline", "expected_cost"]
    types = {"offer": pa.string()} | dict.fromkeys(numbers, pa.float64())
    types |= {"decile": pa.int32(), "segment": pa.string(), "supported": pa.bool_()}
    types |= {"eligible": pa.bool_(), "model_id": pa.string()}
    return pa.schema([*ids.schema, *types.items()]).empty_table()


def _decimals(mean_square: float | None) -> int:
    """More than `DECIMALS` for what comes in tiny units."""
    return DECIMALS + int(-np.log10(min(mean_square or 1, 1)) / 2)


@dataclass(frozen=True)
class Scorer:
    model: Model
    model_id: str
    recipe: Recipe
    send_cost: np.ndarray
    arm_shares: np.ndarray
    ranges: list[dict[str, Any]]
    keeps_chances: bool  # within 0 and 1, with the offer too. Format 1 scores as it always did
    control_rate: float
    outcome_decimals: int
    money_decimals: int
    decile_cuts: np.ndarray | None = None  # (9, K)

    def with_deciles_of(self, sample: pa.Table) -> Scorer:
        """Cuts from a bounded sample let every batch be ranked without a second pass."""
        if not len(sample):
            return self
        gains = self._gains(self._net_scores(sample))
        return replace(self, decile_cuts=np.quantile(gains, np.arange(1, 10) / 10, axis=0))

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        scores = self._net_scores(batch)
        offers = len(self.recipe.offers)
        size = len(batch) * offers
        supported = supported_offers(supported_arms(scores.propensity, self.arm_shares))
        for ends in self.ranges:
            values = arrays.column(batch, ends["column_name"])
            supported[(values < ends["low"]) | (values > ends["high"])] = False
        harms = [] if scores.harms is None else np.hsplit(scores.harms, len(self.recipe.harms))
        return pa.record_batch(
            {
                "client_id": arrays.repeated(batch["client_id"], offers),
                "offer": arrays.labels(np.arange(offers).repeat(len(batch)), self.recipe.offers),
                "uplift": arrays.by_offer(scores.uplift, size),
                "profit_uplift": arrays.by_offer(scores.profit_uplift, size),
                "ipc": arrays.by_offer(scores.ipc, size),
                "baseline": np.tile(self._as_given(scores.baseline), offers),
                "expected_cost": arrays.by_offer(scores.expected_cost, size),
                "decile": self._deciles(scores).ravel(order="F"),
                "segment": self._segments(scores),
                "supported": supported.ravel(order="F"),
                "eligible": self._eligible(batch),
                "model_id": arrays.labels(np.zeros(size), [self.model_id]),
                **{
                    f"harm_{place}": arrays.by_offer(each, size) for place, each in enumerate(harms)
                },
            }
        )

    def _eligible(self, batch: pa.RecordBatch) -> pa.Array:
        offers = len(self.recipe.offers)
        if "eligible_1" not in batch.schema.names:
            return arrays.repeated(batch["eligible"], offers)
        return pa.concat_arrays([batch[f"eligible_{arm}"] for arm in range(1, offers + 1)])

    def _net_scores(self, rows: arrays.Rows) -> Scores:
        """The model's scores with the send cost taken in, which the model itself never sees."""
        scores = self.model.score(arrays.features(rows))
        cost = (
            np.zeros_like(scores.uplift) if scores.expected_cost is None else scores.expected_cost
        )
        money = {"expected_cost": cost + self.send_cost}
        if self.recipe.has_revenue and scores.profit_uplift is not None:
            money["profit_uplift"] = scores.profit_uplift - self.send_cost
            if scores.ipc is not None:
                money["ipc"] = scores.ipc
        uplift, baseline = (
            each.round(self.outcome_decimals) for each in (scores.uplift, scores.baseline)
        )
        if self.keeps_chances:
            baseline = baseline.clip(0, 1).astype(np.float64)
            uplift = uplift.clip(-baseline[:, None], 1 - baseline[:, None])
        return Scores(
            uplift=uplift,
            baseline=baseline,
            propensity=scores.propensity,
            harms=None if scores.harms is None else scores.harms.round(DECIMALS),
            **{name: values.round(self.money_decimals) for name, values in money.items()},
        )

    def _as_given(self, outcome: np.ndarray) -> np.ndarray:
        """Models raise the opposite of an outcome that should fall."""
        return self.recipe.offset + self.recipe.sign * outcome.astype(np.float64)

    @staticmethod
    def _gains(scores: Scores) -> np.ndarray:
        return scores.uplift if scores.profit_uplift is None else scores.profit_uplift

    def _deciles(self, scores: Scores) -> np.ndarray:
        gains = self._gains(scores)
        deciles = np.ones_like(gains, np.int32)
        for cuts in () if self.decile_cuts is None else self.decile_cuts:
            deciles += gains < cuts
        return deciles

    def _segments(self, scores: Scores) -> pa.Array:
        if not self.recipe.is_conversion:
            return pa.nulls(scores.uplift.size, pa.string())
        notable = NOTABLE_UPLIFT * self._as_given(np.array(self.control_rate))
        by_baseline = (scores.baseline >= self.control_rate)[:, None].astype(np.int8)
        codes = np.select(
            [scores.uplift >= notable, scores.uplift <= -notable], [2, 3], by_baseline
        )
        return arrays.labels(codes.ravel(order="F"), SEGMENTS)
