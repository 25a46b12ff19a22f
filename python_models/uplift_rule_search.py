from dbt_uplift.engine import engine_for
from dbt_uplift.steps.rules import search


def model(dbt, session):
    plan = dbt.ref("uplift_plan")
    caps = dbt.ref("uplift_caps")
    active_model = dbt.ref("uplift_active_model")
    clients = dbt.ref("uplift_client_sample")
    options = dbt.ref("uplift_sample_options")
    heldout = dbt.ref("uplift_heldout_options")
    dr_scores = dbt.ref("uplift_dr_scores")

    engine = engine_for(session)
    return search(engine, plan, caps, active_model, clients, options, heldout, dr_scores)
