from dbt_uplift.engine import engine_for
from dbt_uplift.steps.reasons import reasons


def model(dbt, session):
    settings = dbt.ref("uplift_settings")
    brief = dbt.ref("uplift_brief")
    active_model = dbt.ref("uplift_active_model")
    client_sample = dbt.ref("uplift_client_sample")
    dbt.ref("uplift_audience")  # it is read by name, in a subquery

    return reasons(engine_for(session), settings, brief, active_model, client_sample)
