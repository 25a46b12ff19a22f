version: 2

models:
  - name: uplift_demo_population
    description: The demo's hotel visitors, with their true chances, drawn from hashes.

  - name: uplift_demo_history
    description: The demo's past campaign, a 5% hotel voucher.
    config: &view {materialized: view, meta: {materialized: view}}

  - name: uplift_demo_clients
    description: The demo's new clients, with the true effects that a real list would lack.
    config: *view
