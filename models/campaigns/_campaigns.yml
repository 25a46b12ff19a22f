version: 2

models:
  - name: uplift_assignments
    description: One row for each frozen campaign and client, kept forever.
    config:
      access: public
      tags: [uplift_targeting]
      materialized: uplift_kept
      meta: {materialized: uplift_kept, is_kept: true}
    data_tests:
      - uplift.one_row_per:
          arguments: {columns: [campaign, client_id]}
    columns:
      - name: campaign
        data_type: string
        description: The name in uplift_campaign.
      - name: client_id
        data_type: string
        description: The client's id, as text.
        config: {meta: {is_bulky: true}}
      - name: offer
        data_type: string
        description: The offer to send, or in the holdout, the one withheld. NULL otherwise, and in a first test's control.
      - name: role
        data_type: string
        description: target, holdout, explore, global_holdout or none.
        data_tests:
          - accepted_values:
              arguments: {values: [target, holdout, explore, global_holdout, none]}
      - name: is_sent
        data_type: boolean
        description: True for the roles target and explore.
      - name: propensity
        data_type: double
        description: The client's chance of being sent that offer, or with none, the likeliest one.
      - name: expected_uplift
        data_type: double
        description: The offer's promised change in the outcome.
      - name: expected_profit
        data_type: double
        description: The offer's promised extra profit.
      - name: expected_cost
        data_type: double
        description: The offer's expected spend.
      - name: send_cost
        data_type: double
        description: The offer's cost on sending.
      - name: baseline
        data_type: double
        description: Expected outcome with no offer.
      - name: model_id
        data_type: string
        description: The model that chose the audience.
      - name: assigned_at
        data_type: "{{ 'timestamptz' if target.type == 'duckdb' else 'timestamp' }}"
        description: When the campaign was frozen.
      - name: features
        data_type: string
        description: The client's features when it was frozen, as JSON, for the next training. NULL with a propensity of 0, or outside the sample of a vast list.
        # DuckDB's own compression is slower and over twice the size.
        config: {meta: {unpublished: true, is_bulky: true}}
      - name: sent_at
        data_type: "{{ 'timestamptz' if target.type == 'duckdb' else 'timestamp' }}"
        description: When the campaign goes out, which is uplift_as_of or else when it was frozen. NULL if frozen by release 0.1.0.
      - name: window_days
        data_type: int
        description: The days after sent_at in which events count as its outcome. NULL unless they do.
      - name: propensities
        data_type: string
        description: Where the offer was drawn at random, the chance of each as JSON. The empty key has the chance of none.
        config: {meta: {is_bulky: true}}

  - name: uplift_send_list
    description: One row for each client of uplift_campaign to send to now, which leaves out those who are no longer eligible.
    config: {access: public, tags: [uplift_targeting]}
    columns:
      - name: campaign
        description: The name in uplift_campaign.
      - name: client_id
        description: The client's id, exactly as given.
        data_tests: [unique]
      - name: offer
        description: The offer to send, exactly as given.

  - name: uplift_campaign_results
    description: Frozen assignments matched with their results.
    config: &with_results
      enabled: >-
        {{ true if var('uplift_results', none) is not none or var('uplift_events', none)
        or (var('uplift_demo', none) == 'shop' and not var('uplift_history', none)) else false }}

  - name: uplift_result_checks
    description: Whether the results match the frozen campaigns, and can be right.
    config: *with_results

  - name: uplift_readout
    description: >
      Promised against realised effect per client of the audience, with one row for each campaign, offer and
      target.
    config: {access: public, tags: [uplift_targeting]}
    data_tests:
      - uplift.one_row_per:
          arguments: {columns: [campaign, offer, target]}
    columns:
      - name: campaign
        description: The frozen campaign, or (programme) for all of them against the global holdout.
      - name: offer
        description: The offer, by your own label, or (all) for the programme.
      - name: target
        description: outcome, profit (net of both costs and of harms), or a harm's name.
      - name: outcome
        description: The outcome that the campaign was frozen with, and is read out in.
      - name: status
        description: final, or pending until the events cover the campaign's window.
      - name: promised
        description: The effect that the scores expected when the campaign was frozen. NULL for a new offer, a harm and the programme.
      - name: realised
        description: Mean of the targeted less that of the holdout. NULL with no holdout, or while pending.
      - name: low
        description: Lower end of the 95% interval of realised. NULL with under 20 clients on a side.
      - name: high
        description: Upper end of the 95% interval of realised.
      - name: sent_clients
        description: Clients who were targeted.
      - name: holdout_clients
        description: Clients who were held out.
      - name: model_id
        description: The model that chose the audience.
