from dbt_uplift.engine import engine_for
from dbt_uplift.steps.outputs import write_outputs


def model(dbt, session):
    publication = dbt.ref("uplift_publication")

    return write_outputs(engine_for(session), publication)
