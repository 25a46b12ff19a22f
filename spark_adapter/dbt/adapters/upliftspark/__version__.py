# The dbt release that this adapter is written for, which is how dbt reads an adapter's version.
version = "1.11.0"
