version: 2

models:
  - name: uplift_rule_search
    description: The rules. Then, for each held-out row, its rule, and its offer under rules that never saw its outcome.
    config: {tags: [uplift_targeting]}

  - name: uplift_rules
    description: At most eight rules that stand in for the model, with one row for each. Every client meets exactly one.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: rule
        description: Its number, from 1.
        data_tests: [unique]
      - name: offer
        description: The offer to send. NULL sends nothing.
      - name: condition
        description: SQL on the clients' own columns. It leaves eligibility and the contact rules to you.
      - name: description
        description: The same in words.
      - name: clients
        description: The clients who meet the condition.
      - name: eligible_clients
        description: Those of them that uplift_eligible allows.
      - name: target
        description: profit, or outcome without revenue.
      - name: estimate
        description: Gain over sending nothing, per eligible client who meets the condition.
      - name: low
        description: Lower end of the 95% interval of estimate.
      - name: high
        description: Upper end of the 95% interval of estimate.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_reasons
    description: Why a client's score differs from the average, with one row for each client, offer and feature.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: client_id
        description: One of uplift_explain, or by default of the audience's top 1,000.
      - name: offer
        description: The offer, by your own label.
      - name: feature
        description: One of the five that move this score most, or (the rest).
      - name: value
        description: The client's value of it, as text.
      - name: contribution
        description: What it adds to the score. A client's rows for an offer add up to score less average.
      - name: score
        description: The client's profit_uplift, or uplift without revenue.
      - name: average
        description: The offer's mean score over all clients.
      - name: model_id
        description: The model that these figures belong to.

  - name: uplift_sensitivity
    description: How strong a hidden confounder must be to erase the average effect, with one row for each offer and target.
    config: {access: public}
    columns:
      - name: offer
        description: The offer, by your own label.
      - name: target
        description: outcome, profit (net of both costs), or a harm.
      - name: estimate
        description: The average effect, as in uplift_effects.
      - name: robustness_value
        description: The share of what the features leave unexplained, of both the outcome and who got the offer, that would erase it.
      - name: feature
        description: The feature that would bias the estimate most, were it hidden.
      - name: feature_outcome_share
        description: That feature's share of the outcome, on the scale of robustness_value.
      - name: feature_treatment_share
        description: Its share of who got the offer, on the same scale.
      - name: low
        description: Lower end of the 95% interval, less the most bias that a hidden confounder as strong as that feature could cause.
      - name: high
        description: Upper end of the 95% interval, plus that bias.
      - name: is_logged
        description: Whether every row's propensity was logged, which leaves no room for a hidden confounder.
      - name: model_id
        description: The model that these figures belong to.
