"""The report as one self-contained page."""

from collections.abc import Callable, Iterable
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from dbt_uplift.report import charts, first_test, rows, wording
from dbt_uplift.report.budgets import budgets
from dbt_uplift.report.findings import LISTED_FEATURES, Findings
from dbt_uplift.report.offers import RULE_WIDTH, Offers
from dbt_uplift.report.terms import terms_in
from dbt_uplift.report.verdict import Verdict

TOP_WARNINGS = 3  # the rest are with the evidence


def render_html(findings: Findings) -> str:
    environment = Environment(
        loader=PackageLoader("dbt_uplift.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=wording.number,
        whole=wording.count,
        counted=wording.counted,
        percent=wording.percent,
        label=wording.label,
        terms=terms_in,
        where=rows.where,
        grouped=rows.grouped,
        total=rows.total,
        widest=rows.widest,
    )
    environment.globals.update(
        findings=findings,
        run=findings.run,
        verdict=Verdict.of(findings),
        first_test=first_test.describe(findings) if findings.run.is_first_test else None,
        offers=Offers.of(findings),
        budgets=budgets(findings),
        units=wording.units_of(findings.run),
        readout_unit=partial(wording.readout_unit, findings.run),
        TOTAL=wording.TOTAL,
        LISTED_FEATURES=LISTED_FEATURES,
        TOP_WARNINGS=TOP_WARNINGS,
        RULE_WIDTH=RULE_WIDTH,
        charts=charts,
        scale_for=scale_for,
        side_of_zero=wording.side_of_zero,
    )
    return environment.get_template("page.html").render()


def scale_for(table: rows.Rows, columns: Iterable[str]) -> Callable[[float], float]:
    """Places a value, in per cent, along a track that holds zero and all of these columns."""
    values = [0, *(row[name] or 0 for name in columns for row in table)]
    low, span = min(values), max(values) - min(values)
    return lambda value: round(3 + 94 * (value - low) / span, 1) if span else 50
