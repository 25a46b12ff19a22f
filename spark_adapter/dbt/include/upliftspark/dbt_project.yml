name: dbt_upliftspark
version: "1.0"
config-version: 2
macro-paths: [macros]
