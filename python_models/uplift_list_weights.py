from dbt_uplift.engine import engine_for
from dbt_uplift.steps.list_weights import list_weights


def model(dbt, session):
    active_model = dbt.ref("uplift_active_model")
    dr_scores = dbt.ref("uplift_dr_scores")
    client_sample = dbt.ref("uplift_client_sample")
    sample_options = dbt.ref("uplift_sample_options")

    return list_weights(engine_for(session), active_model, dr_scores, client_sample, sample_options)
