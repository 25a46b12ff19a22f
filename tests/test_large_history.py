"""A history of more rows than the learners' sample."""

import duckdb
import numpy as np
import pytest

from tests.campaigns import SETTINGS, people, sales
from tests.project import Project

pytestmark = pytest.mark.slow


def lift(frame):
    return 0.1 + 0.1 * np.sin(frame.age / 5 + frame.visits)


def test_every_row_is_learned_from_in_whatever_order(project, tmp_path_factory):
    past, clients = people(400_000), people(5_000, seed=1)
    history, scores = sales(past, 0.2, lift(past)), []
    other = Project(tmp_path_factory.mktemp("sorted"))
    for each, rows in ((project, history), (other, history.sort_values(["arm", "bought"]))):
        inputs = {"history": each.save(rows), "clients": each.save(clients, "clients.parquet")}
        each.dbt("run", "--select", "+uplift_scores", "+uplift_blend", **inputs, **SETTINGS)
        scores.append(each.scores().uplift)

    assert scores[0].equals(scores[1])
    assert np.sqrt(np.mean((scores[0] - lift(clients)) ** 2)) < 0.45 * lift(clients).std()
    weights = project.frame("from uplift_blend").set_index("candidate").weight
    assert weights.filter(["network", "streamed_glm"]).sum() > 0
    assert weights.sum() == pytest.approx(1)


def test_vast_evidence_is_ranked_on_a_sample_that_gives_the_same_qini(demo_copy):
    board = "select qini from uplift_leaderboard order by target, learner"
    whole = demo_copy.frame(board).qini
    with duckdb.connect(demo_copy.warehouse) as warehouse:
        warehouse.execute(
            "insert into uplift_evidence select evidence.*"
            " replace (cast(hash(row_key, copy) >> 1 as bigint) as row_key)"
            " from uplift_evidence as evidence, range(59) as copies (copy)"
        )
    demo_copy.dbt("run", "--select", "uplift_ranked", "uplift_leaderboard")
    rows = demo_copy.value("select count(*) from uplift_evidence where target = 'outcome'")
    ranked = demo_copy.row(
        "select count(*) as size, sum(weight) as weight from uplift_ranked"
        " where is_chosen and target = 'outcome'"
    )
    assert ranked["size"] < 0.9 * rows and ranked["weight"] == pytest.approx(rows, rel=0.02)
    assert demo_copy.frame(board).qini.tolist() == pytest.approx(whole, rel=0.03)
