version: 2

models:
  - name: uplift_settings
    description: The validated settings, as JSON.

  - name: uplift_raw_history
    description: The history as given.

  - name: uplift_raw_clients
    description: The clients to score, as given.

  - name: uplift_raw_results
    description: The results of frozen campaigns, as given.

  - name: uplift_plan
    description: The settings resolved against the data, as JSON, with each column's role, the offers and the features.

  - name: uplift_history
    description: >
      The history, and after it the frozen campaigns that have results, in standard columns, with the split
      and folds.

  - name: uplift_clients
    description: The clients to score, in standard columns.

  - name: uplift_campaign_results
    description: Frozen assignments matched with their results.

  - name: uplift_arms
    description: Size and moments of the control and of each offer.
