from dbt_uplift.engine import engine_for
from dbt_uplift.steps.outputs import write_outputs


def model(dbt, session):
    settings = dbt.ref("uplift_settings")
    plan = dbt.ref("uplift_plan")
    caps = dbt.ref("uplift_caps")
    totals = dbt.ref("uplift_totals")

    return write_outputs(engine_for(session), settings, plan, caps, totals)
