version: 2

models:
  - name: uplift_history
    description: >
      The history, and after it the frozen campaigns that have results, in standard columns, with the split
      and folds.
    config: &table
      # Every model of this stage is off with a stored model, and for a first test.
      enabled: >-
        {{ true if not var('uplift_model', none) and (var('uplift_history', none) or var('uplift_results', none)
        or not (var('uplift_offers', none) and var('uplift_clients', none))) else false }}

  - name: uplift_arms
    description: Size and moments of the control and of each offer.
    config: *table

  - name: uplift_history_values
    description: A sample of the history that keeps rare converters, with one row for each feature of each row.
    config: *table

  - name: uplift_feature_checks
    description: Features that give away the outcome or the treatment, or are not what they seem.
    config: &view {<<: *table, materialized: view, meta: {materialized: view}}

  - name: uplift_history_checks
    description: Every check of the history that needs no model.
    config: *table

  - name: uplift_encodings
    description: Each category's levels and codes, learned from the training rows.
    config: *table

  - name: uplift_features
    description: The feature table of the history, encoded, with weights on the rows that the learners are fitted on.
    config: *view

  - name: uplift_bins
    description: Each feature's ranges or common levels, with their shares of the history.
    config: *table

  - name: uplift_propensity_fit
    description: The propensity model, fitted on the training rows and without each fold in turn.
    config: *table

  - name: uplift_propensities
    description: For each past row and offer, the chances of it and of the control, logged or cross-fitted, and whether they support it.
    config: *table

  - name: uplift_history_overlap
    description: The propensity histogram of each offer and arm. The row with no bin holds the arm's totals.
    config: *table

  - name: uplift_history_balance
    description: How far each offer's arm differs from the control, before and after weighting.
    config: *table

  - name: uplift_overlap_checks
    description: Whether the arms hold comparable clients.
    config: *table

  - name: uplift_ipc_targets
    description: >
      One row for each converted client and offer, with the target that the IPC learner regresses. Rebuilt by
      training runs only.
    config: {<<: *table, access: public}
    data_tests:
      - uplift.one_row_per:
          arguments: {columns: [client_id, period, offer]}
    columns:
      - name: client_id
        description: The client's id as given, or the row number in the file.
      - name: period
        description: The period's number in order, from 0.
      - name: offer
        description: The offer, by your own label.
      - name: z
        description: >
          Profit over propensity for the offer's converters, its negative for the control's, and 0 for other
          offers'.
        data_tests: [not_null]

  - name: uplift_training_set
    description: The training sample with its propensities and IPC targets.
    config: *view

  - name: uplift_fit
    description: The model that the last training made, with the fits that evaluate it.
    config: *table

  - name: uplift_predictions
    description: >
      For each past row, offer and target, what models that never saw the row expect with and without the offer,
      and on held-out rows each ranking's score.
    config: *table

  - name: uplift_history_scores
    description: Each past row's doubly robust score g, for each offer and target, before the send cost.
    config: *view

  - name: uplift_history_effects
    description: The means of those scores, with their standard errors.
    config: *table

unit_tests:
  - name: encodings_come_from_common_levels_of_training_rows
    model: uplift_encodings
    config: *table
    overrides:
      macros:
        uplift.plan:
          recipe:
            features:
              - {column: f_0, kind: category, levels: []}
              - {column: f_1, kind: ordinal, levels: [low, high]}
    given:
      - input: ref('uplift_history')
        format: sql
        rows: |
          select
            id as client_hash,
            id >= 20 as is_test,
            case when id < 6 then 'app' when id < 18 then 'web' when id < 20 then 'rare' else 'held out' end as f_0
          from range(0, 40) as ids (id)
    expect:
      rows:
        - {column_name: f_0, encoding: one_hot, level: web, code: 1}
        - {column_name: f_0, encoding: one_hot, level: app, code: 2}
        - {column_name: f_1, encoding: ordinal, level: low, code: 1}
        - {column_name: f_1, encoding: ordinal, level: high, code: 2}
