"""The report's charts. Each is None where its table has nothing to show."""

from itertools import cycle

from markupsafe import Markup

from dbt_uplift.report.canvas import AMBER, GREY, MODEL, RIVALS, Canvas, Chart, column
from dbt_uplift.report.findings import Findings
from dbt_uplift.report.rows import Rows, first, grouped, total, where
from dbt_uplift.report.wording import label, number, percent, units_of

TOP_SHARE = "Share of clients sent the offer, best first"


def uplift_curve(findings: Findings, offer: str, target: str) -> Chart | None:
    curves = grouped(where(findings.curves, offer=offer, target=target), "learner")
    chosen = first(findings.leaderboard, offer=offer, target=target, is_chosen=True)
    if not chosen or chosen["learner"] not in curves:
        return None
    unit, canvas, own = units_of(findings.run)[target], Canvas("%"), curves[chosen["learner"]]
    canvas.band(
        column(own, "share", 100), column(own, "low", unit.scale), column(own, "high", unit.scale)
    )
    _draw_learners(canvas, curves, chosen["learner"], "gain", unit.scale)
    share = findings.share_chosen(offer)
    if target == findings.target and share is not None:
        canvas.mark(100 * share, f"Chosen share, {percent(share)}")
    return canvas.chart(
        f"Uplift curve: {unit.name}",
        f"Gain over the whole list, {unit.per_client}",
        TOP_SHARE,
        f"AUUC {unit.effect(chosen['auuc'], signed=False)}. Qini {unit.effect(chosen['qini'])}"
        f" ({unit.interval(chosen['qini_low'], chosen['qini_high'])}).",
    )


def true_share_curve(findings: Findings, offer: str) -> Chart | None:
    curves = grouped(where(findings.curves, offer=offer, target="outcome"), "learner")
    chosen = first(findings.leaderboard, offer=offer, target="outcome", is_chosen=True)
    if not chosen or chosen["true_auuc"] is None or chosen["learner"] not in curves:
        return None
    canvas = Canvas("%", "%")
    _draw_learners(canvas, curves, chosen["learner"], "true_share", 100)
    note = f"True AUUC {number(chosen['true_auuc'])}, where random is 0.5."
    return canvas.chart("Against the oracle", "Share of all true uplift captured", TOP_SHARE, note)


def _draw_learners(
    canvas: Canvas, curves: dict[str, Rows], chosen: str, height: str, scale: float
) -> None:
    rivals = [name for name in curves if name not in (chosen, "random", "oracle")]
    styles = {
        chosen: (f"Model ({chosen})", MODEL, "solid", 2.4),
        **{
            name: (f"Learner “{label(name, 30)}”", colour, "solid", 0.8)
            for name, colour in zip(rivals, cycle(RIVALS))
        },
        "oracle": ("Oracle", AMBER, "dashed", 1.4),
        "random": ("Random", GREY, "dashed", 1.2),
    }
    for name, style in styles.items():
        if rows := curves.get(name):
            canvas.line(column(rows, "share", 100), column(rows, height, scale), *style)


def budget_curve(findings: Findings) -> Chart | None:
    rows = findings.budget_curve
    if not total(rows, "spend"):
        return None
    canvas, spend = Canvas(), column(rows, "spend")
    if findings.policies and not findings.uncovered:
        canvas.band(spend, column(rows, "low"), column(rows, "high"))
        canvas.line(spend, column(rows, "estimate"), "Held-out test", MODEL, width=2.4)
    canvas.line(spend, column(rows, "expected"), "Promised by the scores", AMBER, "dashed", 1.4)
    planned = total(findings.audience, "expected_spend")
    canvas.mark(planned, f"This audience, {number(planned)}")
    gain = units_of(findings.run)[findings.target].gain
    return canvas.chart("What each budget buys", f"Total {gain}", "Expected spend")


def distribution(findings: Findings, offer: str, score: str) -> Chart | None:
    rows = where(findings.chart_points, chart=score, offer=offer)
    if not total(rows, "y"):
        return None
    outcome = units_of(findings.run)["outcome"]
    title, x_label, scale = {
        "uplift": (f"Uplift: {outcome.name}", f"Uplift, {outcome.per_client}", outcome.scale),
        "profit_uplift": ("Profit uplift", "Extra profit per client, net of costs", 1),
        "ipc": ("IPC", "Incremental profit per conversion", 1),
    }[score]
    canvas, clients = Canvas(y_suffix="%"), total(rows, "y")
    starts, heights = column(rows, "x", scale), column(rows, "y", 100 / clients)
    ends = starts + column(rows, "width", scale)
    gains = column(rows, "positive") > 0
    for side, name, colour in ((~gains, "No gain", AMBER), (gains, "Gain", MODEL)):
        canvas.bars(starts[side], ends[side], heights[side], name, colour)
    canvas.mark(0)
    note = f"Above zero for {percent(total(rows, 'positive') / clients)} of clients."
    return canvas.chart(title, "Share of clients", x_label, note)


def calibration(findings: Findings, offer: str, target: str) -> Chart | None:
    bins = where(findings.calibration, offer=offer, target=target, binned_by="score")
    rows = [row for row in bins if row["observed"] is not None]
    if not rows:
        return None
    unit, canvas = units_of(findings.run)[target], Canvas()
    title = f"Calibration: {unit.name}"
    if len(bins) == 1:
        (row,) = rows
        note = (
            f"Nearly all clients have one score, {unit.effect(row['predicted'])}, so there are no"
            f" groups to compare. The observed effect is {unit.effect(row['observed'])}"
            f" ({unit.interval(row['low'], row['high'])})."
        )
        return Chart(title, "", "", Markup(), [], note)
    predicted, observed, low, high = (
        column(rows, name, unit.scale) for name in ("predicted", "observed", "low", "high")
    )
    canvas.whiskers(predicted, low, high)
    canvas.dots(predicted, observed, "Observed, with interval", MODEL)
    canvas.diagonal([predicted])
    unseen = len(bins) - len(rows)
    return canvas.chart(
        title,
        f"Observed effect, {unit.per_client}",
        "Predicted effect",
        f"{unseen} of {len(bins)} groups lack an arm, and are left out." if unseen else "",
    )


def truth_by_point(findings: Findings, offer: str) -> Chart | None:
    rows = where(findings.chart_points, chart="truth", offer=offer)
    chosen = first(findings.leaderboard, offer=offer, target="outcome", is_chosen=True)
    if not rows or not chosen:
        return None
    unit, canvas = units_of(findings.run)["outcome"], Canvas()
    truth, score = column(rows, "x", unit.scale), column(rows, "y", unit.scale)
    canvas.dots(truth, score, "A sample of held-out clients", MODEL, 3.5)
    canvas.diagonal([truth, score])
    rmse, mae = (unit.effect(chosen[name], signed=False) for name in ("true_rmse", "true_mae"))
    return canvas.chart(
        "Predicted against true",
        f"Predicted uplift, {unit.per_client}",
        "True uplift",
        f"Mean error {mae}. RMSE {rmse}.",
    )


def truth_by_bin(findings: Findings, offer: str) -> Chart | None:
    bins = where(findings.calibration, offer=offer, target="outcome")
    rows = [row for row in bins if row["true_effect"] is not None]
    if not rows:
        return None
    unit, canvas = units_of(findings.run)["outcome"], Canvas()
    for binned_by, colour in (("score", MODEL), ("truth", AMBER)):
        tenths = where(rows, binned_by=binned_by)
        truth = column(tenths, "true_effect", unit.scale)
        predicted = column(tenths, "predicted", unit.scale)
        canvas.dots(truth, predicted, f"Tenths by {binned_by}", colour)
    canvas.diagonal([column(rows, name, unit.scale) for name in ("true_effect", "predicted")])
    return canvas.chart(
        "Predicted against true, binned", f"Predicted uplift, {unit.per_client}", "True uplift"
    )


def overlap(findings: Findings, offer: str) -> Chart | None:
    bins = where(findings.overlap, offer=offer)
    if not bins:
        return None
    canvas = Canvas("%", "%", x_span=(0, 100))
    # Each has half of the bin: in a random test they are equal, and one would hide the other.
    for arm, edge, name, colour in (
        ("control", "propensity_from", "Control", GREY),
        ("offer", "propensity_to", "Got the offer", MODEL),
    ):
        rows = where(bins, arm=arm)
        middles = column(rows, "propensity_from", 50) + column(rows, "propensity_to", 50)
        canvas.bars(column(rows, edge, 100), middles, column(rows, "share", 100), name, colour)
    return canvas.chart(
        "Overlap", "Share of each group", "Propensity: the chance of the offer, not the control"
    )
