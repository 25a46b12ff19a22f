version: 2

models:
  - name: uplift_sample_scores
    description: The scores of the client sample.

  - name: uplift_client_bins
    description: The bin of each feature for each client in the sample.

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
        description: Whether the effect rises or falls with the feature, varies without a trend, or none.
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
    description: The clients to score against the history, with one row for each feature.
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
      - name: model_id
        description: The model that these figures belong to.
