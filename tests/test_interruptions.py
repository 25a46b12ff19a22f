import subprocess
import time

import pytest

from tests.invariants import assert_sound

# The run is killed just after it prints each of these.
MOMENTS = [
    "START sql table model main.uplift_history ",
    "START python table model main.uplift_propensities ",
    "START python table model main.uplift_fit ",
    "START sql uplift_kept model main.uplift_models ",
    "START python table model main.uplift_scores ",
    "START sql table model main.uplift_leaderboard ",
    "START sql table model main.uplift_audience ",
    "START sql uplift_kept model main.uplift_assignments ",
    "START python table model main.uplift_outputs ",
    "Summary",
]


def kill_at(moment, project, **settings):
    with subprocess.Popen(
        **project.process("run", **settings), stdout=subprocess.PIPE, text=True
    ) as run:
        assert any(moment in line for line in run.stdout)
        time.sleep(0.02)
        run.kill()


@pytest.mark.slow
def test_a_run_killed_at_any_moment_loses_nothing(project):
    small = {"demo_rows": 3000, "demo_clients": 5000}
    project.run(campaign="first", **small)
    first = "from uplift_assignments where campaign = 'first' order by all"
    frozen = project.frame(first)

    for seed, moment in enumerate(MOMENTS, start=2):
        before, settings = project.scores(), small | {"demo_seed": seed, "campaign": f"c{seed}"}
        kill_at(moment, project, **settings)

        after_kill = project.scores()
        assert project.frame(first).equals(frozen)
        assert set(
            project.frame("select count(*) as n from uplift_assignments group by campaign").n
        ) == {5000}
        assert_sound(project)

        project.run(**settings)
        assert after_kill.equals(before) or after_kill.equals(project.scores())
        assert_sound(project)
