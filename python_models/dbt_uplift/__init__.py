"""The library behind the `uplift` dbt package.

dbt imports every `dbt_*` module when it starts, so this file stays light.
"""

import gc

__version__ = "0.2.0"

# Parsing makes many objects and little garbage. Collecting less often saves a second.
gc.set_threshold(max(gc.get_threshold()[0], 50_000))
