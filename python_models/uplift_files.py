import json
from pathlib import Path

import pyarrow as pa

from dbt_uplift import __version__, files
from dbt_uplift.engine import engine_for, log


def model(dbt, session):
    settings = dbt.ref("uplift_settings")

    engine = engine_for(session)
    given = engine.collect(settings).to_pylist()[0]
    if given["package_version"] != __version__:
        problem = (
            f"The dbt package uplift is version {given['package_version']}, but the Python library "
            f"dbt-uplift is {__version__}. Install both from the same revision."
        )
        return engine.result(pa.table({"problem": [problem]}))
    return engine.result(
        files.prepare_all(json.loads(given["settings"]), Path(given["cache_folder"]), log)
    )
