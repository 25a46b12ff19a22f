"""A user's own dbt project that has the package installed, run in this process."""

import yaml

from dbt_uplift.cli import write_project
from tests.project import Project


class Host(Project):
    def __init__(self, folder):
        super().__init__(folder)
        write_project(self.folder, {}, "")
        (self.folder / "dbt_packages").mkdir()
        (self.folder / "dbt_packages/uplift").symlink_to(self.folder / "vendor/uplift")
        self.environment |= dict.fromkeys(["DBT_PROJECT_DIR", "DBT_PROFILES_DIR"], str(folder))
        self.environment |= {"DBT_LOG_LEVEL_FILE": "debug", "DBT_WRITE_JSON": "true"}
        self.configure()

    def configure(self, **config):
        flags = {"send_anonymous_usage_stats": False}
        project = {"name": "shop", "profile": "uplift", "flags": flags, **config}
        self.write("dbt_project.yml", yaml.safe_dump(project))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)
