version: 2

models:
  - name: uplift_history_values
    description: A sample of the history that keeps rare converters, with one row for each feature of each row.

  - name: uplift_leak_checks
    description: Features that give away the outcome or the treatment, or are not what they seem.

  - name: uplift_setting_checks
    description: The logged propensity and the ordinal levels, against the data.

  - name: uplift_history_checks
    description: Every check of the history that needs no model.

  - name: uplift_result_checks
    description: Whether the results match the frozen campaigns.

  - name: uplift_client_checks
    description: Checks of the clients to score, and of the results.

  - name: uplift_overlap_checks
    description: Whether the arms hold comparable clients.

  - name: uplift_checks
    description: One row for each check and subject. After a refusal it holds the checks that stopped the run.
    config: {access: public}
    columns:
      - name: check_name
        description: What was checked.
      - name: subject
        description: The column, feature, arm or offer that was checked.
      - name: status
        description: pass, warn or fail. A failure stops the run.
        data_tests:
          - accepted_values:
              arguments: {values: [pass, warn, fail]}
      - name: detail
        description: The finding in plain words, with the remedy.
      - name: model_id
        description: The model that the run used. NULL after a refusal.
