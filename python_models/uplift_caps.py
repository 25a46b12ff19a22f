from dbt_uplift.engine import engine_for
from dbt_uplift.steps.caps import caps


def model(dbt, session):
    settings = dbt.ref("uplift_settings")
    plan = dbt.ref("uplift_plan")
    finished = dbt.ref("uplift_chart_points")

    return caps(engine_for(session), settings, plan, finished)
