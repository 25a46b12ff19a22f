from dbt_uplift.engine import engine_for
from dbt_uplift.steps.scores import score


def model(dbt, session):
    clients = dbt.ref("uplift_clients")
    client_sample = dbt.ref("uplift_client_sample")
    active_model = dbt.ref("uplift_active_model")
    models = dbt.ref("uplift_models")
    offers = dbt.ref("uplift_offers")

    return score(engine_for(session), clients, client_sample, active_model, models, offers)
