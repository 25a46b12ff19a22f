"""The report and the run's summary."""

from dbt_uplift.report.findings import Findings
from dbt_uplift.report.page import render_html
from dbt_uplift.report.summary import render_summary

__all__ = ["Findings", "render_html", "render_summary"]
