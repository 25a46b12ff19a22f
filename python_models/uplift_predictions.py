from dbt_uplift.engine import engine_for
from dbt_uplift.steps import predictions


def model(dbt, session):
    history = dbt.ref("uplift_features")
    fit = dbt.ref("uplift_fit")
    arms = dbt.ref("uplift_arms")

    return predictions.predict(engine_for(session), history, fit, arms)
