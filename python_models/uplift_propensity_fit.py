from dbt_uplift.engine import engine_for
from dbt_uplift.steps import propensity


def model(dbt, session):
    sample = dbt.ref("uplift_training_sample")

    return propensity.fit(engine_for(session), sample)
