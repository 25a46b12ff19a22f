from dbt_uplift.engine import engine_for
from dbt_uplift.steps.fit import fit


def model(dbt, session):
    plan = dbt.ref("uplift_plan")
    training_set = dbt.ref("uplift_training_set")
    propensity_fit = dbt.ref("uplift_propensity_fit")
    encodings = dbt.ref("uplift_encodings")

    # Stored with the model, so that a run without the history can still show them.
    diagnostics = {}
    diagnostics["uplift_arms"] = dbt.ref("uplift_arms")
    diagnostics["uplift_bins"] = dbt.ref("uplift_bins")
    diagnostics["uplift_overlap"] = dbt.ref("uplift_overlap")
    diagnostics["uplift_support"] = dbt.ref("uplift_support")
    diagnostics["uplift_balance"] = dbt.ref("uplift_balance")
    diagnostics["uplift_history_checks"] = dbt.ref("uplift_history_checks")
    diagnostics["uplift_overlap_checks"] = dbt.ref("uplift_overlap_checks")

    return fit(engine_for(session), plan, training_set, propensity_fit, encodings, diagnostics)
