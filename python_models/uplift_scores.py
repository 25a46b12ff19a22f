from dbt_uplift.engine import engine_for
from dbt_uplift.steps.scores import score


def model(dbt, session):
    clients = dbt.ref("uplift_client_features")
    client_sample = dbt.ref("uplift_client_sample")
    active_model = dbt.ref("uplift_active_model")
    plan = dbt.ref("uplift_plan")
    arms = dbt.ref("uplift_arms")

    return score(engine_for(session), clients, client_sample, active_model, plan, arms)
