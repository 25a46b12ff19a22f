version: 2

models:
  - name: uplift_models
    description: One row for each trained model, kept forever.
    config: {access: public}
    columns:
      - name: model_id
        description: A hash of the settings, encodings and parameters.
        data_tests: [unique]
      - name: trained_at
        description: When the model was first trained.
      - name: format_version
        description: The version of this row's format.
      - name: package_version
        description: The dbt-uplift release that trained it.
      - name: learner
        description: The learner that scores.
      - name: settings
        description: The settings, offers and features, as JSON.
      - name: encodings
        description: The categories' levels and codes, as JSON.
      - name: diagnostics
        description: Aggregates of the history and the blend weights, as JSON.
        config: {meta: {unpublished: true}}
      - name: parameters
        description: The fitted model, as JSON that runs no code when loaded.
        config: {meta: {unpublished: true}}

  - name: uplift_active_model
    description: The stored model that this run scores with.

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
