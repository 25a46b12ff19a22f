version: 2

models:
  - name: uplift_event_plan
    description: The events resolved against the history and the clients, with the features to build and the sends that they cover.
    config:
      enabled: &with_events >-
        {{ true if var('uplift_events', none) or (var('uplift_demo', none) == 'shop' and not var('uplift_history', none)) else false }}
      post_hook: "{{ uplift.refuse_own_problems() }}"

  - name: uplift_sends
    description: Each row of the history and of the frozen campaigns, with its time and whether it can be used.
    config: {enabled: *with_events}

  - name: uplift_send_checks
    description: Sends that are left out, and windows that overlap.
    config: {enabled: *with_events, materialized: view, meta: {materialized: view}}

  - name: uplift_event_features
    description: >
      One row for each client and time of sending, past or next, with features of the events strictly before it. They
      have names such as orders_days_since_last, orders_count_30d and orders_margin_sum_90d.
    config: {enabled: *with_events, access: public}
    data_tests:
      - uplift.one_row_per:
          arguments: {columns: [client_id, as_of]}
    columns:
      - name: client_id
        description: The client's id. It is text unless every input has whole numbers.
        config: &unpublished {meta: {unpublished: true}}
      - name: as_of
        description: The time of sending, in uplift_time_zone.
        config: *unpublished

  - name: uplift_event_outcomes
    description: For each send that is used, whether each event happened in its window, and the sums of its amounts.
    config: {enabled: *with_events}
