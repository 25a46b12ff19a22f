version: 2

models:
  - name: uplift_chart_points
    description: The report's histograms and its points against the truth, marked with the run that finished scoring.

  - name: uplift_totals
    description: One row of the counts and sums that the report quotes.
    config: {tags: [uplift_targeting]}

  - name: uplift_outputs
    description: The files that the run wrote, which are the report, the copy for BI tools, and the list to send.
    config: {tags: [uplift_targeting], post_hook: "{{ uplift.refuse_own_problems() }}"}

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
      - ref('uplift_send_list')
