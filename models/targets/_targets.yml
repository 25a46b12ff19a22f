version: 2

models:
  - name: uplift_weights
    description: Each past row's inverse propensity weight, for each offer that it bears on.

  - name: uplift_training_set
    description: The training sample with its propensities and IPC targets.

  - name: uplift_ipc_targets
    description: >
      One row for each converted client and offer, with the target that the IPC learner regresses. Rebuilt by
      training runs only.
    config: {access: public}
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

unit_tests:
  - name: ipc_targets_weight_converters_by_their_own_arm
    description: The worked example of Proença and Moraes, whose three targets average an IPC of 4.
    model: uplift_ipc_targets
    config:
      enabled: "{{ not var('uplift_model', none) }}"
    overrides:
      macros:
        uplift.plan: {offers: [voucher], send_cost: [1], is_conversion: true, has_money: true}
    given:
      - input: ref('uplift_overlap_checks')
        format: sql
        rows: select 'pass' as status
      - input: ref('uplift_history')
        format: sql
        rows: |
          select *, 0 as period, revenue > 0 as converted
          from (values (1, 0, 0, 0), (2, 0, 0, 0), (3, 0, 10, 0), (4, 1, 0, 0), (5, 1, 10, 2), (6, 1, 10, 2))
            as given (client_id, arm, revenue, cost)
      - input: ref('uplift_propensities')
        format: sql
        rows: select id as client_id, 0 as period, 5e-1 as propensity_0, 5e-1 as propensity_1 from range(1, 7) as ids (id)
    expect:
      rows:
        - {client_id: 3, z: -20}
        - {client_id: 5, z: 16}
        - {client_id: 6, z: 16}
