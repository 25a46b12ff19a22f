version: 2

models:
  - name: uplift_clients
    description: The feature table of the clients to score, with the active model's encodings.
    config: {materialized: view, meta: {materialized: view}}

  - name: uplift_client_sample
    description: A bounded random sample of the clients, for deciles, explanations and the budget curve.

  - name: uplift_scores
    description: One row for each client and offer, with what sending the offer is expected to change.
    config:
      access: public
      pre_hook: "{{ uplift.stop_on_failure([ref('uplift_drift_checks')]) }}"
      post_hook: "{{ uplift.restore_settings(ref('uplift_plan')) }}"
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
        description: Expected extra profit from sending the offer, net of both costs and of harms. NULL without revenue.
      - name: ipc
        description: Incremental profit per conversion, before the send cost and harms. NULL without revenue, and for a numeric outcome.
      - name: baseline
        description: Expected outcome with no offer.
      - name: expected_cost
        description: Expected spend on this client if the offer is sent, both costs included.
      - name: decile
        description: Tenth of the clients for this offer, by profit_uplift (uplift without revenue). 1 is best, and ties share the better one.
      - name: segment
        description: Persuadable, sure thing, lost cause or sleeping dog. NULL for a numeric outcome.
      - name: supported
        description: False where the history holds no comparable clients with and without the offer, or the client lies well outside its range.
      - name: eligible
        description: Whether uplift_eligible lets the client be sent the offer.
      - name: model_id
        description: The model that made the score.

  - name: uplift_harm_scores
    description: One row for each client, offer and harm, with how much sending the offer is expected to add to the harm.
    config: {access: public, materialized: view, meta: {materialized: view}}
    columns:
      - name: client_id
        description: The client's id as given, or the row number in the file.
      - name: offer
        description: The offer, by your own label.
      - name: harm
        description: Its name in uplift_harms.
      - name: effect
        description: Expected rise in the harm. Positive is worse.
      - name: cost
        description: What that costs, which profit_uplift has already taken off.
      - name: model_id
        description: The model that made the score.

  - name: uplift_sample_scores
    description: The scores of the eligible clients in the sample.

  - name: uplift_client_bins
    description: The bin of each feature for each eligible client in the sample.

  - name: uplift_drift_checks
    description: Whether the eligible clients resemble the history.

  - name: uplift_drivers
    description: What moves the predicted effect, with one row for each offer, target and feature.
    config: {access: public}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: target
        description: outcome, or profit (net of both costs).
      - name: feature
        description: The feature, by your own name.
      - name: importance
        description: The feature's share of how much the mean score differs between bins, over all features.
      - name: direction
        description: Whether the effect rises or falls with the feature, or varies without a trend. none, with no other figure, unless the ranking beats random.
        data_tests:
          - accepted_values:
              arguments: {values: [rises, falls, varies, none]}
      - name: highest_for
        description: The range or level with the highest mean score.
      - name: highest_effect
        description: That score.
      - name: lowest_for
        description: The range or level with the lowest mean score.
      - name: lowest_effect
        description: That score.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_drift
    description: The eligible clients against the history, with one row for each feature.
    config: {access: public}
    columns:
      - name: feature
        description: The feature, by your own name.
        data_tests: [unique]
      - name: psi
        description: Population stability index. 0 is no change.
      - name: has_drifted
        description: Whether psi passes 0.2, beyond sampling noise.
      - name: grown_most
        description: The range or level whose share grew most.
      - name: history_share
        description: Its share of the history.
      - name: client_share
        description: Its share of the clients.
      - name: pooled_share
        description: The share of clients whose level was rare or unseen in training. NULL for a number.
      - name: outside_share
        description: The share of clients who are unsupported as they lie well outside the history in this feature.
      - name: model_id
        description: The model that these figures belong to.
