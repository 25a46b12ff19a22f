version: 2

models:
  - name: uplift_dr_scores
    description: The active model's held-out rows, with their doubly robust score g net of the send cost.
    config: {materialized: view, meta: {materialized: view}}

  - name: uplift_ranked
    description: Each supported held-out row's place in each ranking, by offer, target and learner.

  - name: uplift_effects
    description: The average effect per client, with one row for each offer and target.
    config: {access: public}
    data_tests:
      - uplift.one_row_per:
          arguments: {columns: [offer, target]}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: target
        description: outcome, or profit (net of both costs).
      - name: naive
        description: Mean of those who got the offer less that of the control. Misleading if the campaign was targeted.
      - name: estimate
        description: The doubly robust effect over all supported rows.
        data_tests: [not_null]
      - name: low
        description: Lower end of the 95% interval of estimate.
      - name: high
        description: Upper end of the 95% interval of estimate.
      - name: supported_share
        description: The share of the history that estimate covers.
      - name: treated_estimate
        description: The effect on those who got the offer.
      - name: treated_low
        description: Lower end of the 95% interval of treated_estimate.
      - name: treated_high
        description: Upper end of the 95% interval of treated_estimate.
      - name: treated_mean
        description: Observed mean of those who got the offer.
      - name: control_mean
        description: Observed mean of the control.
      - name: design_effect
        description: How many times larger the variance is because clients recur. 1 if none does.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_leaderboard
    description: How well each learner ranks held-out clients, with one row for each offer, target and learner.
    config: {access: public}
    data_tests:
      - uplift.one_row_per:
          arguments: {columns: [offer, target, learner]}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: target
        description: outcome, or profit (net of both costs).
      - name: learner
        description: The learner, or the name of a column in uplift_compare.
      - name: auuc
        description: Area under the uplift curve.
      - name: qini
        description: auuc less the area under the random line.
      - name: qini_low
        description: Lower end of the 95% interval of qini.
      - name: qini_high
        description: Upper end of the 95% interval of qini.
      - name: beats_random
        description: Whether qini_low is above 0.
        data_tests: [not_null]
      - name: over_chosen
        description: The Qini less the chosen learner's, on the rows that both score.
      - name: over_chosen_low
        description: Lower end of the paired 95% interval of over_chosen.
      - name: over_chosen_high
        description: Upper end of the paired 95% interval of over_chosen.
      - name: true_rmse
        description: Root mean squared error against uplift_true_effect.
      - name: true_mae
        description: Mean absolute error against uplift_true_effect.
      - name: true_auuc
        description: Area under true_share. Random is 0.5.
      - name: is_chosen
        description: Whether this learner wrote uplift_scores.
      - name: heldout_rows
        description: The supported held-out rows that were ranked.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_curves
    description: Uplift curves on held-out rows, with one row for each offer, target, learner and share.
    config: {access: public}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: target
        description: outcome, or profit (net of both costs).
      - name: learner
        description: The learner, a column in uplift_compare, random, or given the truth, oracle.
      - name: share
        description: The top share of clients by score, from 0 to 1 in hundredths.
      - name: gain
        description: What sending to that share gains, per client of the whole list.
        data_tests: [not_null]
      - name: low
        description: Lower end of the 95% interval of gain.
      - name: high
        description: Upper end of the 95% interval of gain.
      - name: true_share
        description: The share of all true uplift that the top share holds. NULL unless the total is positive.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_calibration
    description: >
      Predicted against observed effect on held-out rows, with one row for each offer, target, learner and
      bin.
    config: {access: public}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: target
        description: outcome, or profit (net of both costs).
      - name: learner
        description: The learner, or the name of a column in uplift_compare.
      - name: binned_by
        description: score, or given uplift_true_effect, also truth.
      - name: bin
        description: Tenth of the ranking. 1 is the top, and ties stay together.
      - name: row_count
        description: Held-out rows in the bin.
      - name: predicted
        description: Mean score.
      - name: observed
        description: The doubly robust effect. NULL where the bin lacks an arm.
      - name: low
        description: Lower end of the 95% interval of observed.
      - name: high
        description: Upper end of the 95% interval of observed.
      - name: true_effect
        description: Mean of uplift_true_effect.
      - name: reason
        description: Why observed is NULL.
      - name: model_id
        description: The model that these figures belong to.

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

unit_tests:
  - name: tied_scores_share_one_place
    model: uplift_ranked
    config:
      enabled: "{{ target.type == 'duckdb' }}"
    overrides:
      macros:
        uplift.plan: {rankers: [[1, auto, true, 1]]}
    given:
      - input: ref('uplift_active_model')
        format: sql
        rows: select 'm' as model_id
      - input: ref('uplift_offers')
        format: sql
        rows: select 1 as arm, 'voucher' as offer
      - input: ref('uplift_targets')
        format: sql
        rows: select 'outcome' as target
      - input: ref('uplift_dr_scores')
        format: sql
        rows: |
          select
            *, 'voucher' as offer, 'outcome' as target, 1 as treated, 0 as control, 0e0 as send_cost,
            cast(null as double) as truth, 0 as fold, 0 as row_key, 1e0 as row_weight
          from (values (1, [9e0], 4e0, true), (2, [5e0], 2e0, true), (3, [5e0], 0e0, true), (4, [7e0], 1e0, false))
            as given (unit_key, scores, g, supported)
    expect:
      rows:
        - {unit_key: 1, rows_above: 0, rows_through: 1, row_count: 3, g_above: 2}
        - {unit_key: 2, rows_above: 1, rows_through: 3, row_count: 3, g_above: 5}
        - {unit_key: 3, rows_above: 1, rows_through: 3, row_count: 3, g_above: 5}

  - name: qini_is_the_area_above_the_random_line
    model: uplift_leaderboard
    overrides:
      macros:
        uplift.plan: {recipe: {}}
    given:
      - input: ref('uplift_ranked')
        format: sql
        rows: |
          select
            *, 'm' as model_id, 'voucher' as offer, 'outcome' as target, 2 as row_count, 0e0 as score,
            cast(null as double) as truth, 1e0 as weight, 1 as pairing, learner = 'auto' as is_chosen, g as row_key
          from (
            values ('auto', 0, 1, 4e0, 2e0), ('auto', 1, 2, 0e0, 4e0), ('flat', 0, 2, 4e0, 2e0), ('flat', 0, 2, 0e0, 2e0)
          ) as given (learner, rows_above, rows_through, g, g_above)
    expect:
      rows:
        - {learner: auto, auuc: 1.5, qini: 0.5, over_chosen: 0}
        - {learner: flat, auuc: 1, qini: 0, over_chosen: -0.5}
