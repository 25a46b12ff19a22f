from dbt_uplift.engine import engine_for
from dbt_uplift.steps.caps import caps


def model(dbt, session):
    settings = dbt.ref("uplift_settings")
    brief = dbt.ref("uplift_brief")
    proof = dbt.ref("uplift_proof")
    dbt.ref("uplift_draws")

    return caps(engine_for(session), settings, brief, proof)
