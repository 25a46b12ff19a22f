version: 2

models:
  - name: uplift_settings
    description: The vars as given, and what dbt knows of the run, as JSON for the Python models.

  - name: uplift_plan
    description: The settings resolved against the inputs, with each column's role, the offers and the features.
    config:
      # A Python model can have no `ref` that depends on a var, but its hook can.
      pre_hook: "{% do ref('uplift_event_features') and ref('uplift_event_outcomes') if uplift.has_events() %}"
      post_hook: "{{ uplift.refuse_own_problems() }}"

  - name: uplift_offers
    description: The offers, each with its arm's number and its send cost.

  - name: uplift_targets
    description: What is estimated, which is the outcome and, given revenue, profit.

  - name: uplift_feature_names
    description: Each feature's column (f_0, f_1, ...), with the user's own name and its kind.

  - name: uplift_input_checks
    description: Checks of the clients to score, and of the results.
