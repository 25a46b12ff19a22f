version: 2

models:
  - name: uplift_brief
    description: The next campaign's offers, contact rules and caps, and whether this run freezes it.
    config: &deciding {tags: [uplift_targeting], post_hook: "{{ uplift.refuse_own_problems() }}"}

  - name: uplift_reach
    description: Each client's group, and whether eligibility and the contact rules let the campaign reach it.
    config: &view {tags: [uplift_targeting], materialized: view, meta: {materialized: view}}

  - name: uplift_options
    description: The scores of the live offers for the clients within reach, with what each gains and costs.
    config: *view

  - name: uplift_sample_options
    description: The options of the clients in the sample.
    config: &table {tags: [uplift_targeting]}

  - name: uplift_list_weights
    description: Weights that make the held-out rows stand for the clients within reach, or why they cannot.
    config: *table

  - name: uplift_heldout_options
    description: What each live offer would be expected to gain on each held-out row, what it did gain, and the row's weight.
    config: *table

  - name: uplift_proof
    description: What the model's uncapped choices gained per held-out row, which uplift_confidence judges.
    config: *table

  - name: uplift_draws
    description: Each client's random offer and place in the queue, for exploration or a first test.
    config: *view

  - name: uplift_caps
    description: The brief, with what exploration leaves of each cap, and the cap's price.
    config: *deciding

  - name: uplift_trials
    description: Whether each client gets its random offer, and its chance of each one.
    config: *view

  - name: uplift_first_test
    description: A first test's rows of uplift_power.
    config:
      <<: *table
      enabled: >-
        {{ true if var('uplift_offers', none) and var('uplift_clients', none)
        and not (var('uplift_history', none) or var('uplift_results', none) or var('uplift_model', none)) else false }}

  - name: uplift_cap_use
    description: One row for each cap, with how much of it the proposal uses, and what more of it would earn.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: cap
        description: budget, max_clients or stock.
      - name: subject
        description: The stock's offer, or the budget's group. Otherwise NULL.
      - name: allowed
        description: The cap as given.
      - name: used
        description: What the audience uses, with what is set aside for exploration.
      - name: is_binding
        description: Whether more of this cap would earn more.
      - name: price
        description: What the scores promise for one more unit of it, estimated on a sample of a long list.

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
    description: Each offer's audience against the other clients, with one row for each offer, feature and bin.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: feature
        description: The feature, by your own name.
      - name: bin
        description: The bin's place in order. 0 holds missing numbers and other levels.
      - name: label
        description: The range or level.
      - name: audience_share
        description: The bin's share of the offer's audience. NULL if the offer is not sent.
      - name: rest_share
        description: Its share of the other eligible clients.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_policies
    description: What each way of choosing clients would earn per eligible client of this list, with one row for each policy.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: policy
        description: nobody, everybody, random, likely buyers, model, or rules (those of uplift_rules).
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
        description: Clients whom eligibility and the contact rules leave. Multiply by it for totals.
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
        description: Clients in the audience. In a first test, those sent the offer and their control.
      - name: holdout_clients
        description: How many of them uplift_holdout would withhold.
      - name: expected_spend
        description: Expected spend on all of them.
      - name: promised
        description: The effect per client that the scores expect.
      - name: clients_needed
        description: The clients with which detectable would equal promised, or in a first test, uplift_wanted_effect.
      - name: detectable
        description: The least effect per client that a read-out has an 80% chance to tell from 0. NULL with no holdout.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_budget_curve
    description: What each budget would buy over all eligible clients, with one row for each spend level.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: spend
        description: Expected spend, in twentieths of what sending every worthwhile offer costs, and at times_audience.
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
      - name: times_audience
        description: 0.5, 1 or 2 where spend is that multiple of the audience's, and below the highest level. Otherwise NULL.
      - name: model_id
        description: The model that these figures belong to.
