version: 2

models:
  - name: uplift_encodings
    description: Each category's levels and codes, learned from the training rows.

  - name: uplift_features
    description: The feature table of the history, encoded.

  - name: uplift_client_features
    description: The feature table of the clients, with the same encodings.

  - name: uplift_training_sample
    description: The rows that the learners are fitted on, with weights that undo any sampling.

  - name: uplift_client_sample
    description: A bounded random sample of the clients, for deciles, explanations and the budget curve.

  - name: uplift_bins
    description: Each feature's ranges or common levels, with their shares of the history.

unit_tests:
  - name: encodings_come_from_common_levels_of_training_rows
    model: uplift_encodings
    config:
      enabled: "{{ not var('uplift_model', none) }}"
    overrides:
      macros:
        uplift.plan:
          features:
            - {column: f_0, kind: category, levels: []}
            - {column: f_1, kind: ordinal, levels: [low, high]}
    given:
      - input: ref('uplift_client_checks')
        format: sql
        rows: select 'pass' as status
      - input: ref('uplift_history_checks')
        format: sql
        rows: select 'pass' as status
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
