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
