"""The report and the run's summary."""

from dataclasses import dataclass
from pathlib import Path

from dbt_uplift.outputs.run import Run


@dataclass(frozen=True)
class Findings:
    run: Run

    @classmethod
    def of(cls, run: Run) -> "Findings":
        return cls(run)


def render_html(findings: Findings) -> str:
    return ""


def render_summary(findings: Findings, files: dict[str, Path]) -> str:
    return "\n".join(f"{name}: {path}" for name, path in files.items())
