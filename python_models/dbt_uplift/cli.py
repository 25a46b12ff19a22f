"""`dbt-uplift init`: a small dbt project that is ready to run."""

import argparse
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import yaml

from dbt_uplift import __version__
from dbt_uplift.files.columns import UnreadableFile
from dbt_uplift.guess import guess_settings

PACKAGE_PARTS = ["dbt_project.yml", "macros", "models", "python_models", "tests/generic"]

PROJECT = """\
name: my_campaigns
profile: uplift

flags:
  send_anonymous_usage_stats: false

models:
  uplift:
    +schema: "{{{{ var('uplift_schema', none) }}}}"

# {advice}
{vars}"""
DEMO_ADVICE = "For your own data, set uplift_history, _treatment, _outcome and _features instead."
GUESS_ADVICE = (
    "Guessed from the file: confirm each. A feature must be known before the offer is sent."
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="dbt-uplift")
    parser.add_argument("--version", action="version", version=__version__)
    command = parser.add_subparsers(required=True).add_parser("init", help="write a dbt project")
    command.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    command.add_argument(
        "--history", type=Path, metavar="FILE", help="a past campaign, not the demo"
    )
    command.add_argument(
        "--events",
        type=Path,
        metavar="FILE",
        nargs="+",
        action="extend",
        default=[],
        help="orders, visits",
    )
    command.add_argument("--clients", type=Path, metavar="FILE", help="whom to score")
    arguments = parser.parse_args()
    folder, history = arguments.folder, arguments.history
    if not history and (arguments.events or arguments.clients):
        parser.error("--events and --clients need --history")

    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        sys.exit(f'"{folder}" already holds something. Name a new or empty folder.')
    try:
        settings = (
            guess_settings(history, arguments.events, arguments.clients)
            if history
            else {"uplift_demo": True}
        )
    except UnreadableFile as problem:
        sys.exit(str(problem))
    write_project(folder, settings, GUESS_ADVICE if history else DEMO_ADVICE)

    if history:
        print(f"Confirm these guesses in {folder / 'dbt_project.yml'}:\n\n{_as_yaml(settings)}")
    print(f"Next: cd {shlex.quote(str(folder))} && dbt deps && dbt build")


def write_project(folder: Path, settings: dict[str, Any], advice: str) -> None:
    source, package = _package_source(), folder / "vendor" / "uplift"
    package.mkdir(parents=True)
    for part in PACKAGE_PARTS:
        if (source / part).is_dir():
            ignored = shutil.ignore_patterns("dbt_uplift", "__pycache__")
            shutil.copytree(source / part, package / part, ignore=ignored)
        else:
            shutil.copy(source / part, package / part)
    shutil.copy(source / "profiles.yml", folder)

    files = {
        "dbt_project.yml": PROJECT.format(advice=advice, vars=_as_yaml({"vars": settings})),
        "packages.yml": "packages:\n  - local: vendor/uplift\n",
        ".gitignore": ".user.yml\n*.duckdb*\ndbt_packages/\nlogs/\ntarget/\nuplift_output/\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def _package_source() -> Path:
    """The dbt package: inside the wheel, or in an editable install, the checkout."""
    library = Path(__file__).parent
    return library / "package" if (library / "package").is_dir() else library.parents[1]


def _as_yaml(settings: dict[str, Any]) -> str:
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)
