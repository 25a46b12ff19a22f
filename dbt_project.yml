name: uplift
version: "0.2.0"
profile: uplift
require-dbt-version: [">=1.12.0", "<1.13.0"]

model-paths: [models, python_models]
clean-targets: [target, logs]

flags:
  send_anonymous_usage_stats: false

models:
  uplift:
    +materialized: table
    +schema: "{{ var('uplift_schema', none) }}"
