version: 2

models:
  - name: uplift_caps
    description: What the caps leave for the audience after exploration, and whether this run freezes a campaign.
    config: {tags: [uplift_targeting], post_hook: "{{ uplift.refuse_own_problems() }}"}

  - name: uplift_list_weights
    description: Weights that make the held-out rows stand for the eligible clients, or why they cannot.

  - name: uplift_heldout_options
    description: What each offer would be expected to gain on each held-out row, what it did gain, and the row's weight.

  - name: uplift_proof
    description: What the model's uncapped choices gained per held-out row, which uplift_confidence judges.

  - name: uplift_audience
    description: The current proposal, before any holdout, with one row for each chosen client.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: client_id
        description: The client's id as given, or the row number in the file.
        data_tests: [unique]
      - name: offer
        description: The offer to send.
      - name: expected_profit
        description: Expected extra profit, net of both costs. NULL without revenue.
      - name: expected_cost
        description: Expected spend on the client.
      - name: expected_uplift
        description: Expected change in the outcome.
      - name: baseline
        description: Expected outcome with no offer.
      - name: model_id
        description: The model that chose the client.

  - name: uplift_audience_profile
    description: The audience against the other clients, with one row for each feature and bin.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: feature
        description: The feature, by your own name.
      - name: bin
        description: The bin's place in order. 0 holds missing numbers and other levels.
      - name: label
        description: The range or level.
      - name: audience_share
        description: The bin's share of the audience.
      - name: rest_share
        description: Its share of the other eligible clients.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_policies
    description: What each way of choosing clients would earn per eligible client of this list, with one row for each policy.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: policy
        description: nobody, everybody, random, likely buyers or model.
        data_tests: [unique]
      - name: target
        description: profit, or outcome without revenue.
      - name: share_sent
        description: The share of clients who are sent an offer.
      - name: spend
        description: Expected spend per eligible client.
      - name: is_over_budget
        description: Whether that spend would pass uplift_budget.
      - name: estimate
        description: Gain over sending nothing, per eligible client.
      - name: low
        description: Lower end of the 95% interval of estimate.
      - name: high
        description: Upper end of the 95% interval of estimate.
      - name: over_everybody
        description: Gain over sending to everybody, paired on the same rows.
      - name: over_everybody_low
        description: Lower end of the 95% interval of over_everybody.
      - name: over_everybody_high
        description: Upper end of the 95% interval of over_everybody.
      - name: over_likely_buyers
        description: Gain over sending to likely buyers, paired on the same rows.
      - name: over_likely_buyers_low
        description: Lower end of the 95% interval of over_likely_buyers.
      - name: over_likely_buyers_high
        description: Upper end of the 95% interval of over_likely_buyers.
      - name: eligible_clients
        description: Clients who may be sent an offer. Multiply by it for totals.
      - name: reason
        description: Why there are no figures, where the history does not cover the list.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_power
    description: The audience's size and what its holdout can detect, with one row for each offer and target.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: target
        description: outcome, or profit (net of both costs).
      - name: clients
        description: Clients in the audience.
      - name: holdout_clients
        description: How many of them uplift_holdout would withhold.
      - name: expected_spend
        description: Expected spend on all of them.
      - name: promised
        description: The effect per client that the scores expect.
      - name: detectable
        description: The least effect per client that a read-out has an 80% chance to tell from 0. NULL with no holdout.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_budget_curve
    description: What each budget would buy over all eligible clients, with one row for each spend level.
    config: {access: public}
    columns:
      - name: spend
        description: Expected spend, in twentieths of what sending every worthwhile offer costs.
      - name: clients
        description: Clients who would be sent an offer.
      - name: target
        description: profit, or outcome without revenue.
      - name: expected
        description: The total gain that the scores promise.
      - name: estimate
        description: The total gain that the same budget for each client earned on held-out rows.
      - name: low
        description: Lower end of the 95% interval of estimate.
      - name: high
        description: Upper end of the 95% interval of estimate.
      - name: model_id
        description: The model that these figures belong to.
