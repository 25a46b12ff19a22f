from dbt_uplift.engine import engine_for
from dbt_uplift.steps.event_plan import event_plan


def model(dbt, session):
    settings = dbt.ref("uplift_settings")

    return event_plan(engine_for(session), settings)
