"""The package outside this checkout."""

import shutil
import subprocess
import sys

import pytest
import yaml

from dbt_uplift.guess import guess_settings
from tests.campaigns import campaign
from tests.project import ROOT
from tests.user_project import shell


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree."""
    folder = tmp_path_factory.mktemp("repository")
    for name in shell("git ls-files --cached --others --exclude-standard", ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    shell("git init -q -b main && git add .", folder)
    shell("git -c user.name=test -c user.email=test@example.com commit -qm test", folder)
    return folder


def test_init_guesses_the_settings(public_data):
    guessed = guess_settings(public_data / "hillstrom.csv")
    roles = [guessed[f"uplift_{role}"] for role in ("treatment", "control", "outcome", "revenue")]
    assert roles == ["segment", "No E-Mail", "conversion", "spend"]
    assert len(guessed["uplift_features"]) == 8 and "visit" not in guessed["uplift_features"]


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("mine")
    assert "already holds" in shell("dbt-uplift init .", tmp_path, succeeds=False)
    assert "does not exist" in shell("dbt-uplift init p --history no.csv", tmp_path, succeeds=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.slow
def test_init_with_a_history_runs(project):
    campaign().to_csv(project.folder.parent / "past.csv", index=False)
    shell("dbt-uplift init . --history ../past.csv && dbt deps && dbt build", project.folder)
    assert project.scores().profit_uplift.count() == 3000


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_environment_reaches_scores_and_the_report(repository, tmp_path, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    tools = tmp_path / "venv/bin"
    if source == "wheel":
        shell(f"python -m build --outdir dist {repository}", tmp_path)
    requirement = "dist/*.whl" if source == "wheel" else f"git+file://{repository}"
    shell(f"pip install -q -c {ROOT}/constraints.txt {requirement}", tmp_path, tools)

    printed = shell("dbt-uplift init p && cd p && dbt deps && dbt build", tmp_path, tools)
    assert "main.uplift_scores" in printed and "ERROR=0" in printed
    assert "<svg" in (tmp_path / "p/uplift_output/report.html").read_text()
    assert "spark" not in shell("pip list", tmp_path, tools)


@pytest.mark.slow
def test_an_existing_project_scores_its_own_model_and_source(repository, project):
    folder = project.folder
    (folder / "models").mkdir()
    (folder / "models/past.sql").write_text(f"select * from '{project.save(campaign())}'")
    (folder / "models/best.sql").write_text(
        "select * from {{ ref('uplift_scores') }} where decile = 1"
    )
    (folder / "models/sources.yml").write_text(
        "sources: [{name: crm, schema: main, tables: [{name: past}]}]"
    )
    (folder / "packages.yml").write_text(
        f"packages: [{{git: 'file://{repository}', revision: main}}]"
    )
    shutil.copy(ROOT / "profiles.yml", folder)
    settings = {
        "history": "past",
        "id": "id",
        "treatment": "arm",
        "control": "none",
        "outcome": "bought",
    }
    variables = {f"uplift_{name}": value for name, value in settings.items()}
    config = {"name": "shop", "profile": "uplift", "flags": {"send_anonymous_usage_stats": False}}
    config["vars"] = variables | {"uplift_features": ["age", "visits", "region"]}
    (folder / "dbt_project.yml").write_text(yaml.safe_dump(config))

    printed = shell("dbt deps && dbt docs generate && dbt --warn-error build", folder)
    assert "uplift_demo" not in printed and "hook" not in printed
    assert project.value("select count(*) from best") == pytest.approx(300, abs=5)

    first = project.scores()
    second = "{uplift_schema: spend, uplift_history: [crm, past], uplift_outcome: revenue}"
    command = f"dbt --warn-error run --select package:uplift --vars '{second}'"
    advice = shell(command, folder, succeeds=False).split("dbt_project.yml:")[-1].splitlines()[1]
    (folder / "dbt_project.yml").write_text(yaml.safe_dump(config) + advice.strip())
    shell(command, folder)
    assert project.scores().equals(first)
    assert project.value("select avg(uplift) from main_spend.uplift_scores") > 1
    assert (project.output / "spend/report.html").exists()

    versions = folder / "dbt_packages/uplift/macros/project/settings.sql"
    versions.write_text(versions.read_text().replace("return('0.", "return('9."))
    assert "Install both from the same revision" in shell("dbt run", folder, succeeds=False)
