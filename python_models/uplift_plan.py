from dbt_uplift.engine import engine_for
from dbt_uplift.steps.plan import plan


def model(dbt, session):
    settings = dbt.ref("uplift_settings")

    return plan(engine_for(session), settings)
