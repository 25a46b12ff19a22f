version: 2

models:
  - name: uplift_publication
    description: What to publish and where, as JSON.

exposures:
  - name: uplift_report
    label: Uplift report
    type: analysis
    description: uplift_output/report.html, which says whom to send what, what it will earn, and how sure that is.
    owner: {name: dbt-uplift}
    depends_on:
      - ref('uplift_outputs')
      - ref('uplift_checks')
      - ref('uplift_curves')
      - ref('uplift_policies')

  - name: uplift_bi_copy
    label: Uplift tables for BI tools
    type: dashboard
    description: uplift_output/uplift.duckdb, a copy of the public tables that BI tools may hold open.
    owner: {name: dbt-uplift}
    depends_on:
      - ref('uplift_outputs')
      - ref('uplift_scores')
      - ref('uplift_audience')

  - name: uplift_send_list
    label: List to send
    type: application
    description: uplift_output/send_<campaign>.csv, for the tool that sends the offers.
    owner: {name: dbt-uplift}
    depends_on:
      - ref('uplift_outputs')
      - ref('uplift_assignments')
