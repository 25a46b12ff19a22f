"""A dbt project of a user's own, run as a user runs it."""

import os
import subprocess

from tests.project import BIN


def shell(command, folder, bin_folder=BIN, succeeds=True):
    environment = os.environ | {"PATH": f"{bin_folder}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        command, shell=True, cwd=folder, env=environment, text=True, capture_output=True
    )
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr
