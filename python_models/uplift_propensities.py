from dbt_uplift.engine import engine_for
from dbt_uplift.steps import propensity


def model(dbt, session):
    history = dbt.ref("uplift_features")
    propensity_fit = dbt.ref("uplift_propensity_fit")
    arms = dbt.ref("uplift_arms")

    return propensity.predict(engine_for(session), history, propensity_fit, arms)
