version: 2

models:
  - name: uplift_files
    description: Each input that is a file, as the path of typed Parquet, or why it cannot be read.

  - name: uplift_propensity_fit
    description: The propensity model, fitted on the training rows and without each fold in turn.
    config: &training
      enabled: "{{ not var('uplift_model', none) }}"

  - name: uplift_propensities
    description: Each past row's chance of each arm, logged or cross-fitted, and whether the arm supports it.
    config: *training

  - name: uplift_fit
    description: The model that the last training made, with the fits that evaluate it.
    config: *training

  - name: uplift_predictions
    description: >
      For each past row and offer, the outcome and profit that models which never saw the row expect,
      and on held-out rows each learner's scores.
    config: *training

  - name: uplift_scores
    description: One row for each client and offer, with what sending the offer is expected to change.
    config: {access: public}
    data_tests:
      - uplift.one_row_per:
          arguments: {columns: [client_id, offer]}
    columns:
      - name: client_id
        description: The client's id as given, or the row number in the file.
      - name: offer
        description: The offer, by your own label.
      - name: uplift
        description: Expected change in the outcome from sending the offer.
        data_tests: [not_null]
      - name: profit_uplift
        description: Expected extra profit from sending the offer, net of both costs. NULL without revenue.
      - name: ipc
        description: Incremental profit per conversion, before the send cost. NULL without revenue, and for a numeric outcome.
      - name: baseline
        description: Expected outcome with no offer.
      - name: expected_cost
        description: Expected spend on this client if the offer is sent, both costs included.
      - name: decile
        description: Tenth of the clients for this offer, by profit_uplift (uplift without revenue). 1 is best, and ties share the better one.
      - name: segment
        description: Persuadable, sure thing, lost cause or sleeping dog. NULL for a numeric outcome.
      - name: supported
        description: False where the history holds no comparable clients with and without the offer.
      - name: eligible
        description: Whether uplift_eligible lets the client be sent an offer.
      - name: model_id
        description: The model that made the score.

  - name: uplift_outputs
    description: The files that the run wrote, which are the report, the copy for BI tools, and the list to send.
    config: {tags: [uplift_targeting]}
