"""The learners, by the name that users give them."""

from dbt_uplift.learning.learners import auto, dr, ipc, r, s, t, x
from dbt_uplift.learning.study import Learner

LEARNERS: dict[str, Learner] = {
    "auto": auto.fit,
    "s": s.fit,
    "t": t.fit,
    "x": x.fit,
    "r": r.fit,
    "dr": dr.fit,
    "ipc": ipc.fit,
}
