from dbt_uplift.engine import engine_for
from dbt_uplift.steps.fit import fit


def model(dbt, session):
    plan = dbt.ref("uplift_plan")
    history = dbt.ref("uplift_features")
    arms = dbt.ref("uplift_arms")
    training_set = dbt.ref("uplift_training_set")
    propensity_fit = dbt.ref("uplift_propensity_fit")
    encodings = dbt.ref("uplift_encodings")

    return fit(engine_for(session), plan, history, arms, training_set, propensity_fit, encodings)
