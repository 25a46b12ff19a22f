from dbt_uplift.engine import engine_for
from dbt_uplift.steps import propensity


def model(dbt, session):
    history = dbt.ref("uplift_features")

    return propensity.fit(engine_for(session), history)
