from dbt_uplift.engine import engine_for
from dbt_uplift.steps.brief import brief


def model(dbt, session):
    settings = dbt.ref("uplift_settings")
    plan = dbt.ref("uplift_plan")
    finished = dbt.ref("uplift_chart_points")

    return brief(engine_for(session), settings, plan, finished)
