version: 2

models:
  - name: uplift_active_model
    description: The model that this run scores with, newly trained or stored. Later stages never ask which.

  - name: uplift_models
    description: One row for each trained model, kept forever.
    config: {access: public, materialized: uplift_kept, meta: {materialized: uplift_kept, is_kept: true}}
    columns:
      - name: model_id
        data_type: string
        description: A hash of the settings, encodings and parameters.
        data_tests: [unique]
      - name: trained_at
        data_type: &moment "{{ 'timestamptz' if target.type == 'duckdb' else 'timestamp' }}"
        description: When the model was first trained.
      - name: format_version
        data_type: int
        description: The version of this row's format.
      - name: package_version
        data_type: string
        description: The dbt-uplift release that trained it.
      - name: learner
        data_type: string
        description: The learner that scores.
      - name: settings
        data_type: string
        description: The settings, offers and features, as JSON.
      - name: encodings
        data_type: string
        description: The categories' levels and codes, as JSON.
      - name: diagnostics
        data_type: string
        description: Aggregates of the history and the blend weights, as JSON.
        config: {meta: {unpublished: true}}
      - name: parameters
        data_type: string
        description: The fitted model, as JSON that runs no code when loaded.
        config: {meta: {unpublished: true}}

  - name: uplift_evidence
    description: >
      Each model's held-out rows, by offer and target, with their doubly robust score g before the send cost, and
      each ranking's score. It holds no client id, and encoded features for a bounded sample only.
    config: {materialized: uplift_kept, meta: {materialized: uplift_kept, is_kept: true}}
    columns:
      - {name: model_id, data_type: string}
      - {name: trained_at, data_type: *moment}
      - {name: row_key, data_type: bigint}
      - {name: unit_key, data_type: bigint}
      - {name: row_weight, data_type: double}
      - {name: is_scored_period, data_type: boolean}
      - {name: fold, data_type: int}
      - {name: offer_arm, data_type: int}
      - {name: target, data_type: string}
      - {name: treated, data_type: int}
      - {name: control, data_type: int}
      - {name: reachable, data_type: boolean}
      - {name: g, data_type: double}
      - {name: truth, data_type: double}
      - {name: baseline, data_type: double}
      - {name: expected_cost, data_type: double}
      - {name: scores, data_type: "{{ 'double[]' if target.type == 'duckdb' else 'array<double>' }}"}
      - {name: features, data_type: "{{ 'float[]' if target.type == 'duckdb' else 'array<float>' }}"}

  - name: uplift_blend
    description: The auto learner's weights, with one row for each offer, target and candidate.
    config: {access: public}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: target
        description: outcome, or profit (net of both costs).
      - name: candidate
        description: One of the estimates that auto blends.
      - name: weight
        description: Its weight. The weights of an offer and target sum to 1.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_overlap
    description: The history's propensity histogram, with one row for each offer, arm and bin.
    config: {access: public}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: arm
        description: offer or control.
      - name: bin
        description: The bin's number, from 0 to 39.
      - name: propensity_from
        description: The bin's lower edge, as the chance of this offer rather than the control.
      - name: propensity_to
        description: The bin's upper edge.
      - name: row_count
        description: Rows of the arm in the bin.
      - name: supported_rows
        description: Those of them that have comparable clients in the other arm.
      - name: share
        description: The bin's share of the arm.

  - name: uplift_support
    description: How much of each arm is usable, with one row for each offer and arm.
    config: {access: public}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: arm
        description: offer or control.
      - name: row_count
        description: Rows of the history in the arm.
      - name: supported_rows
        description: Those of them that have comparable clients in the other arm.
      - name: effective_rows
        description: Effective sample size of the supported rows after weighting.

  - name: uplift_balance
    description: >
      How far the offer's arm differs from the control, with one row for each offer and numeric feature or
      level.
    config: {access: public}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: feature
        description: The feature, by your own name.
      - name: level
        description: The category's level. NULL for a number.
      - name: difference_before
        description: Standardised mean difference as the campaign ran.
      - name: difference_after
        description: The same over supported rows, weighted by inverse propensity.
