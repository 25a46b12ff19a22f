uplift:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('UPLIFT_WAREHOUSE', 'uplift.duckdb') }}"
      threads: 2
      config_options:
        # Past this limit DuckDB spills to disk, so memory does not follow the number of clients.
        memory_limit: "{{ env_var('UPLIFT_MEMORY', '1GB') }}"
        checkpoint_threshold: 256MB
        preserve_insertion_order: false
        storage_compatibility_version: v1.4.0
        autoinstall_known_extensions: false

    spark:
      type: upliftspark
      method: session
      host: unused  # dbt-spark asks for one, but `spark.remote` says where to connect
      schema: "{{ env_var('UPLIFT_SPARK_SCHEMA', 'uplift') }}"
      threads: 4
      server_side_parameters:
        spark.remote: "{{ env_var('UPLIFT_SPARK_REMOTE', 'sc://localhost:15002') }}"
