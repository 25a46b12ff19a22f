"""The library behind the `uplift` dbt package.

dbt imports every `dbt_*` module when it starts, so this file imports nothing.
"""

__version__ = "0.1.0"
